"""The lab's things in words and JSON, for the commands, the app and the API alike."""
