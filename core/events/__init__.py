"""What happens inside a step: the events that tell of it, and the record of a tool's call."""
