"""The Textual app: a thin shell, shared widgets, and one folder for each group of screens."""
