"""The first screen, and starting a session."""
