"""The engine: `step(state) -> state`."""
