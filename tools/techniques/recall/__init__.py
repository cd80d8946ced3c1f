"""Finding an earlier turn that said the same thing in other words."""
