"""Gives each page a file of its own, below a folder and on any file system."""

import re
import sqlite3
import unicodedata
from hashlib import blake2b
from urllib.parse import unquote

from crawler.core.urls.routes import route_of, routed_address
from crawler.store.ledger.database import Ledger

#: The files beside the hosts' folders.
CONTENTS, CHANGES = "llms.txt", "changes.jsonl"

# In bytes. File systems take 255 for a name, and macOS and S3 1,024 for a path.
_NAME_SIZE, _PATH_SIZE = 120, 600
_MAX_REDIRECTS = 5
_PARTS = re.compile(r"(?:[\w+.-]+:(?://)?)?([^/?#]*)([^?#]*)(.*)", re.S)
_UNSAFE = re.compile(r'[<>:"/\\|?*#%\s]|^\.|\.$')
_DEVICE = re.compile(r"(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))", re.I)
_PAGE_ENDING = re.compile(r"(?<=.)\.(?:[sx]?html?|php|aspx?|jsp|md|txt)$", re.I)


class Paths:
    """Of two pages that want one name, the first that the folder ever wrote has it, whatever the filters say.

    So a page keeps its file from one export to the next.
    """

    def __init__(self, ledger: Ledger, db: sqlite3.Connection, suffix: str) -> None:
        self._db = db
        db.executescript("""
            CREATE TABLE paths (url TEXT UNIQUE, key TEXT, path TEXT, folded TEXT UNIQUE, chosen INTEGER DEFAULT 0);
            CREATE INDEX by_key ON paths (key);
            CREATE TABLE redirects (key TEXT PRIMARY KEY, target TEXT)""")
        self._suffix = suffix
        for (url,) in ledger.walk("url", "records"):
            self.path(url)
        moves = ledger.walk("url, detail", "queue", "reason IN ('redirect', 'duplicate') AND detail NOT NULL")
        db.executemany("INSERT OR IGNORE INTO redirects VALUES (?, ?)", ((_key(url), to) for url, to in moves))

    def path(self, url: str) -> str:
        stem, salt = _stem(url, self._suffix), url
        path = stem + self._suffix
        while not (row := self._db.execute("SELECT path FROM paths WHERE url = ?", (url,)).fetchone()):
            folded = unicodedata.normalize("NFKD", path.upper().casefold())
            self._db.execute("INSERT OR IGNORE INTO paths VALUES (?, ?, ?, ?, 0)", (url, _key(url), path, folded))
            salt = blake2b(salt.encode(), digest_size=4).hexdigest()
            path = f"{stem}-{salt}{self._suffix}"
        return str(row[0])

    def choose(self, url: str) -> str:
        """Note that a page is in the export, so that links may lead to it, and give its path."""
        path = self.path(url)
        self._db.execute("UPDATE paths SET chosen = 1 WHERE url = ?", (url,))
        return path

    def target(self, url: str) -> str | None:
        """Give the file of the page that a link leads to, by whichever spelling, redirect or dropped duplicate."""
        # In a crawl with no rendering, a route is no page of its own.
        return self._target(url) or (self._target(url.partition("#")[0]) if route_of(url) else None)

    def _target(self, url: str) -> str | None:
        for _ in range(_MAX_REDIRECTS):
            sql = "SELECT path FROM paths WHERE key = ? AND chosen ORDER BY url != ?, rowid"
            if row := self._db.execute(sql, (key := _key(url), url.partition("#")[0] + route_of(url))).fetchone():
                return str(row[0])
            if not (row := self._db.execute("SELECT target FROM redirects WHERE key = ?", (key,)).fetchone()):
                break
            url = row[0]
        return None


def _key(url: str) -> str:
    link = routed_address(url)
    return link.key if link else url.partition("#")[0]


def _stem(url: str, suffix: str) -> str:
    """No folder ends as a file does, so none can be in a file's way."""
    parts = _PARTS.fullmatch(url)
    assert parts is not None
    host = _name(parts[1].rpartition("@")[2] or "files")
    *folders, last = map(unquote, parts[2].split("/"))
    name = (_PAGE_ENDING.sub("", last) or "index") + unquote(parts[3])
    path = f"{host}_" if host.lower() in (CONTENTS, CHANGES) else host
    for folder in map(_name, filter(None, folders)):
        if len(path.encode()) < _PATH_SIZE:
            path += f"/{folder}_" if unicodedata.normalize("NFKD", folder.casefold()).endswith(suffix) else f"/{folder}"
    return f"{path}/{_name(name)}"


def _name(text: str) -> str:
    text = unicodedata.normalize("NFC", text).encode()[:_NAME_SIZE].decode(errors="ignore")
    text = _UNSAFE.sub("_", "".join(char if char.isprintable() else "_" for char in text))
    return f"_{text}" if _DEVICE.match(text) else text
