"""Brings a ledger from each format to the next. A new one starts as ``schema.sql`` and goes the same way."""

import sqlite3
from importlib import resources

from crawler.core.urls.keys import address

# Pools are by layout. Those of format 1 were for one round, and the pages that are left form new ones.
_POOLS_BY_LAYOUT = """
DROP TABLE pools;
-- The pages that show each host's layouts, in the order of their admission.
CREATE TABLE pool (
    key TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,
    round INTEGER NOT NULL,
    skeleton BLOB NOT NULL,
    is_sibling INTEGER NOT NULL,
    waited INTEGER NOT NULL,
    waiting INTEGER NOT NULL,
    file TEXT NOT NULL,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    record_id TEXT,
    url TEXT NOT NULL,
    fetched_at TEXT,
    ip TEXT,
    digest TEXT
);
CREATE INDEX pool_host ON pool (host, round);
CREATE INDEX queue_host ON queue (host);

-- URLs are read as browsers read them, so a few have another key, such as one with "%2e%2e" in its path.
CREATE TEMP TABLE rekeyed AS SELECT key AS old, key_of(url) AS new
    FROM (SELECT key, url FROM pages UNION SELECT key, url FROM queue)
    WHERE (SELECT value FROM facts WHERE name = 'spider') IN ('"site"', '"add-on"') AND new != key
        AND new NOT IN (SELECT key FROM pages UNION SELECT key FROM queue)
    GROUP BY new;
UPDATE queue SET key = new FROM rekeyed WHERE key = old;
UPDATE pages SET key = new FROM rekeyed WHERE key = old;
UPDATE records SET key = new FROM rekeyed WHERE key = old;
DROP TABLE rekeyed;
"""
_SAFE_RECRAWLS = """
-- Whether this round has found the URL, or only an earlier one; and whether its answer says that the page is gone.
ALTER TABLE queue ADD COLUMN linked INTEGER NOT NULL DEFAULT 1;
ALTER TABLE queue ADD COLUMN gone INTEGER NOT NULL DEFAULT 0;
-- What is not fetched as a page never has a page's key.
UPDATE queue SET key = site || ' ' || key WHERE kind IN ('sitemap', 'feed', 'guess');
-- An outage is told by a host's pages, and by where a site's pages redirect.
CREATE INDEX pages_host ON pages (host);
CREATE INDEX queue_site ON queue (site);
CREATE INDEX queue_redirects ON queue (site, substr(detail, 1, instr(detail || '?', '?') - 1))
    WHERE reason = 'redirect';
"""
# Format 1 knew only the texts that came first. All are learnt again from the records.
_ALL_TEXTS = """
DROP TABLE originals;
DROP TABLE bands;
-- Each page's text, and the bands by which those that resemble it find its row.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    place TEXT NOT NULL,
    sketch BLOB,
    threshold REAL NOT NULL,
    action TEXT,
    canonical TEXT,
    original TEXT
);
CREATE INDEX texts_url ON texts (url);
CREATE INDEX texts_place ON texts (place);
CREATE TABLE bands (band INTEGER NOT NULL, text INTEGER NOT NULL, PRIMARY KEY (band, text)) WITHOUT ROWID;
-- The records of dropped duplicates, compressed.
CREATE TABLE withheld (
    key TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    depth INTEGER NOT NULL,
    content BLOB NOT NULL,
    response TEXT,
    line BLOB NOT NULL,
    round INTEGER NOT NULL
);
"""
_DOUBTS = """
-- The answer that was last not believed for a page, where it first came, and the round in which it last did.
CREATE TABLE doubts (
    key TEXT PRIMARY KEY,
    answer BLOB NOT NULL,
    occasion TEXT NOT NULL,
    round INTEGER NOT NULL
) WITHOUT ROWID;
-- The digests of the texts that this round has found in place of others.
CREATE TABLE rewrites (
    host TEXT NOT NULL,
    new BLOB NOT NULL,
    old BLOB NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (host, new, old)
) WITHOUT ROWID;
DROP INDEX queue_redirects;
CREATE INDEX queue_redirects ON queue (detail) WHERE reason = 'redirect';
-- Bloom filters of the records' words, whose work the search index does.
DROP TABLE IF EXISTS sieves;
"""
_SCRIPTS = (_POOLS_BY_LAYOUT + _SAFE_RECRAWLS + _ALL_TEXTS, _DOUBTS)

#: The version of the ledger and of the folder around it.
FORMAT = 1 + len(_SCRIPTS)


def migrate(database: sqlite3.Connection, version: int) -> None:
    """All of it happens, or nothing. An empty database has version 0."""
    scripts = [resources.files(__package__).joinpath("schema.sql").read_text("utf-8"), *_SCRIPTS][version:]
    database.create_function("key_of", 1, lambda url: (link := address(url)) and link.key, deterministic=True)
    database.executescript(f"BEGIN; {''.join(scripts)} PRAGMA user_version = {FORMAT}; COMMIT")
