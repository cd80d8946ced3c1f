"""Users' task files: formats become rows, and rows become cases."""
