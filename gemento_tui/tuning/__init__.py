"""`gemento tune`: racing recipes, and learning from their trials."""
