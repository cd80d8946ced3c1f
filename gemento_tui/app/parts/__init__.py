"""Form fields and tables that the home, sessions and branch screens share."""
