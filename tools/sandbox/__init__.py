"""The only place where a model's code runs."""
