-- Calls that may change something. A row is written before its call is made, and apart from any step.
CREATE TABLE effects (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    step INTEGER NOT NULL, -- the number of the step that asked for it
    job TEXT NOT NULL, -- shared by attempts at the same work
    key TEXT NOT NULL, -- SHA-256 of the name and arguments that were asked for
    nth INTEGER NOT NULL, -- how often the same work had made this call before
    state TEXT NOT NULL,
    call TEXT NOT NULL -- JSON: the name and arguments, and then the result
);

CREATE INDEX effects_by_session ON effects (session, turn);

ALTER TABLE tool_calls ADD COLUMN effect TEXT NOT NULL DEFAULT '';
