"""Exact arithmetic, linear equations and linear programs, read as models write them."""
