"""Ready-made batches: the studies' experiments, a user's own, and the race of `gemento tune`."""
