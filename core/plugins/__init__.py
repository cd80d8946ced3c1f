"""The parts that a recipe can name. Ours and a user's are declared, and found, in the same way."""
