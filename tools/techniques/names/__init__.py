"""Following a question through long documents, from one name to the next."""
