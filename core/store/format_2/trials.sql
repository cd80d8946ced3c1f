-- JSON: a benchmark's further figures, such as token F1
ALTER TABLE trials ADD COLUMN measures TEXT;

-- Who decided a reply that was unclear: `user`, or `model` and its name
ALTER TABLE trials ADD COLUMN decided_by TEXT NOT NULL DEFAULT '';
