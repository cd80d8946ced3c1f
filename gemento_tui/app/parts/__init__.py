"""What several areas share: form fields, tables, and the driving of a session."""
