"""Calls that a model makes: of tools, which are run, and of a task's functions, which are its answer."""
