"""Internal: the Tattoo, recipes, engine, model clients, store, batches and statistics."""
