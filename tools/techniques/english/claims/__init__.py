"""Claims to review."""
