"""The APIs that clients speak. Each translates to one `ChatRequest`, and words the `Answer`."""
