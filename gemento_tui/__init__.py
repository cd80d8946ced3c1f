"""Gemento lab."""
