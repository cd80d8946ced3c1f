"""The templates of the `dev` splits, for tuning harnesses."""
