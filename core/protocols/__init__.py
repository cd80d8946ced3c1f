"""The small types that the other packages fill: a task, a tool, and the events of a step."""
