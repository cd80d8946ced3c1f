-- A name for what a session knows. The entries themselves are in the session's steps.
CREATE TABLE memories (
    name TEXT PRIMARY KEY,
    session TEXT NOT NULL UNIQUE REFERENCES sessions (id) ON DELETE CASCADE
) WITHOUT ROWID;
