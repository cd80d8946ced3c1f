-- A batch needs its documents before any session names them, so sweeping passes over those.
CREATE TRIGGER keep_batch_documents BEFORE DELETE ON documents
WHEN EXISTS (SELECT 1 FROM batch_documents WHERE hash = OLD.hash)
BEGIN SELECT RAISE(IGNORE); END;
