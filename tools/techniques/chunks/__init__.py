"""Notes taken from the task, or from its documents piece by piece."""
