"""A yes or no, read as the odds behind it."""
