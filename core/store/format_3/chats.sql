-- What many rows repeat, stored once: a chat's message, a recipe, a list of functions.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE, -- the first half of the text's SHA-256
    text TEXT NOT NULL -- JSON
);
