-- Nothing here is migrated. An index of another version is made anew.

-- Each record that is indexed, by what it holds and not by where it lies.
CREATE TABLE IF NOT EXISTS lines (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    key TEXT NOT NULL,
    crc INTEGER NOT NULL,
    length INTEGER NOT NULL,
    UNIQUE (scope, key, crc, length)
);

-- A record's title, text and comments, folded.
CREATE TABLE IF NOT EXISTS texts (line INTEGER PRIMARY KEY, folded BLOB NOT NULL);

-- Each chunk as compressed JSON. Its terms have the same rowid in words.
CREATE TABLE IF NOT EXISTS chunks (
    id INTEGER PRIMARY KEY,
    line INTEGER NOT NULL,
    language TEXT NOT NULL,
    is_copy INTEGER NOT NULL,
    row BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS chunks_line ON chunks (line);
-- The terms come ready-made, so only a space parts two of them.
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    headings, text, tokenize = "ascii tokenchars '-+*/=<>!&|^%~:?@#$()[]{}.,;_\'"
);
-- How many chunks have each term. FTS5 would count them for each query.
CREATE TABLE IF NOT EXISTS terms (term TEXT PRIMARY KEY, chunks INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS totals (language TEXT PRIMARY KEY, chunks INTEGER NOT NULL, terms INTEGER NOT NULL);
-- The records that were cut without their archive, and the size and time that it had.
CREATE TABLE IF NOT EXISTS unarchived (line INTEGER PRIMARY KEY, file TEXT NOT NULL, state TEXT NOT NULL);
