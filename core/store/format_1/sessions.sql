CREATE TABLE documents (
    hash TEXT PRIMARY KEY, -- SHA-256 of the text
    text TEXT NOT NULL
);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('paused', 'finished', 'failed')),
    stop_reason TEXT,
    error TEXT,
    answer TEXT,
    recipe TEXT NOT NULL,
    model TEXT NOT NULL,
    digest TEXT NOT NULL,
    host TEXT,
    seed INTEGER NOT NULL,
    task_ref TEXT, -- SET:ID, or null for a typed prompt
    batch TEXT,
    parent TEXT REFERENCES sessions (id) ON DELETE SET NULL,
    forked_at INTEGER, -- the last step shared with the parent
    steps INTEGER NOT NULL,
    loops INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    seconds REAL NOT NULL
);

CREATE INDEX sessions_by_parent ON sessions (parent);

CREATE INDEX sessions_by_batch ON sessions (batch);

-- Apart from sessions, whose row is rewritten at every step.
CREATE TABLE setups (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    prompt TEXT NOT NULL,
    task TEXT NOT NULL, -- JSON: constraints, starting assertions, canned search results
    recipe TEXT NOT NULL, -- JSON: the whole recipe, with its options
    gold TEXT -- JSON: for scorers only
);

CREATE TABLE session_documents (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL REFERENCES documents (hash),
    PRIMARY KEY (session, position)
) WITHOUT ROWID;

CREATE INDEX session_documents_by_hash ON session_documents (hash);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES steps (id),
    number INTEGER NOT NULL,
    role TEXT NOT NULL,
    kind TEXT NOT NULL,
    loop INTEGER NOT NULL,
    summary TEXT NOT NULL,
    answer TEXT,
    attempt INTEGER NOT NULL,
    verdict TEXT,
    failure TEXT,
    seconds REAL NOT NULL,
    changes TEXT NOT NULL, -- JSON: what the step did to the Tattoo
    progress TEXT NOT NULL -- JSON: the orchestrator's state after it
);

CREATE INDEX steps_by_parent ON steps (parent);

-- A fork shares its parent's steps through this table, and copies none.
CREATE TABLE session_steps (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    step INTEGER NOT NULL REFERENCES steps (id),
    PRIMARY KEY (session, number)
) WITHOUT ROWID;

CREATE INDEX session_steps_by_step ON session_steps (step);

CREATE TABLE calls (
    step INTEGER NOT NULL REFERENCES steps (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    model TEXT NOT NULL,
    host TEXT,
    digest TEXT NOT NULL,
    messages TEXT NOT NULL, -- JSON: a content is a list of texts and {"document": hash}
    request TEXT NOT NULL, -- JSON: options, format, tools, deadline
    text TEXT NOT NULL,
    thinking TEXT NOT NULL,
    finish TEXT NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    seconds REAL NOT NULL,
    problem TEXT NOT NULL,
    reply TEXT NOT NULL, -- JSON: native tool calls, finer timings, retried faults
    PRIMARY KEY (step, position)
);

CREATE TABLE tool_calls (
    step INTEGER NOT NULL REFERENCES steps (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    arguments TEXT NOT NULL, -- JSON
    result TEXT NOT NULL, -- JSON
    text TEXT NOT NULL, -- the result as the model saw it
    evidence TEXT NOT NULL, -- JSON
    error TEXT NOT NULL,
    hint TEXT NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (step, position)
);

CREATE VIEW history AS
SELECT session_steps.session, steps.* FROM session_steps JOIN steps ON steps.id = session_steps.step;
