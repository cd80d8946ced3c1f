"""Statistics on plain numbers.

`scipy.stats` takes over a second to import, so each function imports it only when it needs it.
"""
