"""Statistics on plain numbers. The tests hold them to SciPy's, which is too large to install for them."""
