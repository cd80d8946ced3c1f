"""One cell of a table: a label, some fields, or a text."""
