-- The files that sessions and batches were made from, which no export may replace.
CREATE TABLE inputs (path TEXT PRIMARY KEY) WITHOUT ROWID;

-- Format 1 kept only the names as they were typed, so these may be relative to an unknown folder.
INSERT INTO inputs SELECT path FROM (
    SELECT json_extract(plan, '$.set_name') AS path FROM batches
    UNION SELECT rtrim(rtrim(task_ref, replace(task_ref, ':', '')), ':') FROM sessions
    UNION SELECT recipe || '.toml' FROM sessions
    UNION SELECT json_extract(recipe, '$.name') || '.toml' FROM batch_conditions
    UNION SELECT name FROM session_documents
    UNION SELECT name FROM batch_documents
) WHERE path LIKE '%.%';
