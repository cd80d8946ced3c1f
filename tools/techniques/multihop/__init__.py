"""Reading long documents by following one passage to the next."""
