"""Finding, managing and carrying saved sessions."""
