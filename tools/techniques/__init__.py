"""Our techniques, one folder each. They register as a user's plug-in does, and nothing else imports them."""
