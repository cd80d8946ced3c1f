"""Ready-made batches: the studies' experiments, and a user's own."""
