"""The default recipe, which picks among the others."""
