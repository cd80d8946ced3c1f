"""Finding passages in the documents: by words, by relations and by reference."""
