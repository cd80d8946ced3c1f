"""A batch's report in the app."""
