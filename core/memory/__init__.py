"""The Tattoo, and what a step does to it."""
