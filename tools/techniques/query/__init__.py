"""Logs and tables are queried, not read: the model chooses a small query, and Python runs it."""
