"""Internal: the tools that a role can call, and the checks built on them."""
