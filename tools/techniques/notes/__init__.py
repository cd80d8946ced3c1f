"""A role reasons in prose, and its working is kept as notes."""
