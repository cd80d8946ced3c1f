"""The `gemento` command. Each module is loaded only when one of its commands is run."""
