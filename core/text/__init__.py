"""Reading text that people and models write. Each kind of thing has one reader."""
