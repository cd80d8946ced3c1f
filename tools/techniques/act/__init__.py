"""A task of many steps, carried out with the user's tools, one call at a time."""
