"""The dialogs of the lab screen."""
