-- Results hold for one batch, or for one turn and its forks, and no longer for ever.
CREATE TABLE searches (
    scope TEXT NOT NULL, -- the id of a batch or session, then a colon and the id of a follow-up's step, or 0
    query TEXT NOT NULL,
    results TEXT NOT NULL, -- JSON: [{title, url, text}]
    fetched_at TEXT NOT NULL,
    PRIMARY KEY (scope, query)
);

-- A half-run batch goes on with the results that its first trials saw.
INSERT INTO searches SELECT id || ':0', query, results, fetched_at FROM batches, search_cache
WHERE id IN (SELECT batch FROM trials WHERE state != 'scored');

-- No run searches in this scope, but the pages that stored steps cite can still be read.
INSERT INTO searches SELECT '', query, results, fetched_at FROM search_cache;

DROP TABLE search_cache;

ALTER TABLE searches RENAME TO search_cache;
