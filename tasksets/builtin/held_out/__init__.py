"""The templates of the `test` splits. Do not read them while tuning a harness, and do not change them."""
