-- What many rows repeat, stored once: a chat's message, a recipe, a list of functions.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE, -- the first half of the text's SHA-256
    text TEXT NOT NULL -- JSON
);

-- A list of messages is a chain, so a chat that is sent again with one more message takes one more row.
CREATE TABLE chats (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE, -- of the whole chain up to here
    earlier INTEGER, -- chats.id
    message INTEGER NOT NULL -- texts.id
);

-- Where one of these is null, the row's own JSON holds what it stands for.
ALTER TABLE setups ADD COLUMN shared_recipe INTEGER /* texts.id */;

ALTER TABLE setups ADD COLUMN functions INTEGER /* texts.id */;

ALTER TABLE setups ADD COLUMN history INTEGER /* chats.id */;

ALTER TABLE setups ADD COLUMN tool_turns INTEGER /* chats.id */;

ALTER TABLE calls ADD COLUMN earlier INTEGER /* chats.id: what comes before `messages` */;

ALTER TABLE calls ADD COLUMN tools INTEGER /* texts.id */;
