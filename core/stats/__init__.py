"""Statistics on plain numbers. SciPy takes a second to load, so it is imported where it is used."""
