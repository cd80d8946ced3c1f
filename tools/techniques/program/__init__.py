"""Prose and a program as two independent routes to one answer."""
