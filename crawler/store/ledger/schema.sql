-- Format 1, which never changes. Each later format is a script in migrations.py that starts from the one before.

CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The committed length of each output file. One that is not sealed may be longer on disk.
CREATE TABLE files (name TEXT PRIMARY KEY, length INTEGER NOT NULL, sealed INTEGER NOT NULL) WITHOUT ROWID;

-- What this round has to do, and what came of it.
CREATE TABLE queue (
    key TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    site TEXT NOT NULL,
    kind TEXT NOT NULL,
    depth INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    hops INTEGER NOT NULL DEFAULT 0,
    tries INTEGER NOT NULL DEFAULT 0,
    lastmod TEXT,
    state TEXT NOT NULL DEFAULT 'pending',
    reason TEXT,
    detail TEXT
);
CREATE INDEX queue_pending ON queue (host, tries, rank) WHERE state = 'pending';

-- The hosts that seeds redirect to.
CREATE TABLE aliases (host TEXT PRIMARY KEY, site TEXT NOT NULL) WITHOUT ROWID;

-- Every response, revisit and resource record of this folder's archives.
CREATE TABLE captures (
    file TEXT NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    record_id TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    fetched_at TEXT NOT NULL,
    ip TEXT,
    digest TEXT NOT NULL,
    status INTEGER,
    mime TEXT NOT NULL,
    etag TEXT,
    modified TEXT,
    -- The response that holds the payload: the record itself, that of a revisit, or NULL if it must not be reused.
    original TEXT,
    round INTEGER NOT NULL,
    surt TEXT NOT NULL
);
CREATE INDEX captures_url ON captures (url);

-- The responses in the archives that the warc spider reads, or the pages that the files spider has archived.
CREATE TABLE sources (
    file TEXT NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    record_id TEXT,
    url TEXT NOT NULL,
    fetched_at TEXT,
    ip TEXT,
    digest TEXT,
    host TEXT NOT NULL,
    -- page, document, made (the HTML of a response), revisit or other.
    kind TEXT NOT NULL,
    refers_to TEXT,
    refers_to_url TEXT,
    UNIQUE (file, offset)
);
CREATE INDEX sources_id ON sources (record_id);
CREATE INDEX sources_url ON sources (url);
CREATE INDEX sources_digest ON sources (digest);
CREATE INDEX sources_host ON sources (host);

-- The siblings that a source archive names for a response, as record ids.
CREATE TABLE choices (record_id TEXT PRIMARY KEY, siblings TEXT NOT NULL) WITHOUT ROWID;

-- How far each source archive has been read in this round.
CREATE TABLE scans (file TEXT PRIMARY KEY, offset INTEGER NOT NULL) WITHOUT ROWID;

-- The captures in source archives that any round has seen through.
CREATE TABLE extracted (capture TEXT PRIMARY KEY) WITHOUT ROWID;

-- The pages that reveal each host's template.
CREATE TABLE pools (
    host TEXT NOT NULL,
    position INTEGER NOT NULL,
    record_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    PRIMARY KEY (host, position)
) WITHOUT ROWID;

-- Every line of pages-*.jsonl.
CREATE TABLE records (
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    file TEXT NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    crc INTEGER NOT NULL,
    round INTEGER NOT NULL,
    change TEXT NOT NULL,
    latest INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX records_key ON records (key);

-- Every page that has a record, as it was last seen.
CREATE TABLE pages (
    key TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    depth INTEGER NOT NULL,
    content BLOB NOT NULL,
    -- The response that it was last extracted from, which may be later than its record's.
    response TEXT,
    lastmod TEXT,
    -- The round in which it was found to be gone.
    gone INTEGER
);

-- The texts that are not duplicates, and the bands by which those that resemble them find them.
CREATE TABLE originals (key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, sketch BLOB NOT NULL);
CREATE TABLE bands (band INTEGER NOT NULL, original INTEGER NOT NULL, PRIMARY KEY (band, original)) WITHOUT ROWID;
