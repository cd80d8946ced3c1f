"""Rules of form."""
