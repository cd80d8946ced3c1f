CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    created_at TEXT NOT NULL,
    plan TEXT NOT NULL -- JSON: the set, seed, repeats, hosts and command
);

CREATE TABLE batch_conditions (
    batch TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    key INTEGER NOT NULL,
    name TEXT NOT NULL,
    model TEXT NOT NULL,
    recipe TEXT NOT NULL, -- JSON: the whole recipe
    PRIMARY KEY (batch, key)
);

CREATE TABLE batch_tasks (
    batch TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    category TEXT NOT NULL,
    has_claims INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    task TEXT NOT NULL, -- JSON: constraints, starting assertions, canned search results
    gold TEXT NOT NULL, -- JSON: for scorers only
    PRIMARY KEY (batch, id)
);

CREATE TABLE batch_documents (
    batch TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    task TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL REFERENCES documents (hash),
    PRIMARY KEY (batch, task, position)
) WITHOUT ROWID;

CREATE INDEX batch_documents_by_hash ON batch_documents (hash);

-- Rows are inserted in the order in which they are to run. The answer and the cost are the session's.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    batch TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    task TEXT NOT NULL,
    condition INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    session TEXT UNIQUE REFERENCES sessions (id),
    state TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'running', 'scored', 'error')),
    score REAL,
    reason TEXT NOT NULL DEFAULT '',
    by_model INTEGER NOT NULL DEFAULT 0,
    failure TEXT,
    error TEXT,
    course TEXT, -- JSON: [scores by loop, attempts, the score before the `after` stages]
    UNIQUE (batch, task, condition, repeat)
);
