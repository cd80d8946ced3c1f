"""What the recipe `fill` and the command `gemento fill` both need."""
