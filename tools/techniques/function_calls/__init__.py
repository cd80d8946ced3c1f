"""Three ways to call a task's own functions."""
