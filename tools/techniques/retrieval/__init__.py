"""Searching the documents or the web, and holding an answer to what was found."""
