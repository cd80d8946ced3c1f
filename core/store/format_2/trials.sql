-- JSON: a benchmark's further figures, such as token F1
ALTER TABLE trials ADD COLUMN measures TEXT;
