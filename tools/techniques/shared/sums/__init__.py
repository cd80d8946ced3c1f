"""Reading the arithmetic in a model's prose."""
