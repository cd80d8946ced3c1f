"""Keeping the rules that a task sets for its reply."""
