"""Internal: task files, seeded generators and scorers."""
