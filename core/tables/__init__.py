"""Tables as people save them: the one reader behind SQL, `fill` and task files."""
