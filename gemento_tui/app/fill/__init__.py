"""Filling a column of a file, and checking the doubtful rows."""
