CREATE TABLE search_cache (
    query TEXT PRIMARY KEY,
    results TEXT NOT NULL, -- JSON: [{title, url, text}]
    fetched_at TEXT NOT NULL
);

CREATE TABLE search_limiter (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    last_at REAL NOT NULL, -- Unix time of the latest request or failure
    backoff REAL NOT NULL, -- seconds to wait on top of the interval
    blocks INTEGER NOT NULL -- blocked requests in a row
);

INSERT INTO search_limiter VALUES (1, 0, 0, 0);
