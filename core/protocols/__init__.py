"""The small types that the other packages fill: a task and a tool."""
