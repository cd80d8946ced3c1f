"""It's Not the Size: plan, execute, verify, recover."""
