"""Making, running and scoring batches, for the commands, the app and the API alike."""
