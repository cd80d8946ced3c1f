-- JSON: the path and hash of a table that is read where it lies. The text is then only its opening.
ALTER TABLE session_documents ADD COLUMN file TEXT;

ALTER TABLE batch_documents ADD COLUMN file TEXT;
