"""Bringing stored work up to date where that takes more than the store knows."""
