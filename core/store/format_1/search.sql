CREATE TABLE search_cache (
    query TEXT PRIMARY KEY,
    results TEXT NOT NULL, -- JSON: [{title, url, text}]
    fetched_at TEXT NOT NULL
);
