"""The `gemento` command. Commands import heavy modules lazily, so that `--help` is instant."""
