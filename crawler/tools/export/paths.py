"""Gives each page a file of its own, below a folder and on any file system."""

import re
import unicodedata
from hashlib import blake2b
from itertools import count
from urllib.parse import unquote

from crawler.core.urls.routes import route_of, routed_address
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.lookups import recorded_urls
from crawler.store.ledger.queue import Queue
from crawler.store.scratch import Scratch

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

    def __init__(self, ledger: Ledger, suffix: str) -> None:
        self._suffix, self._turns = suffix, count()
        #: By URL, a page's path and its turn.
        self._paths = Scratch[tuple[str, int]]()
        #: The paths that are taken, as a file system that ignores case would see them.
        self._taken = Scratch[None]()
        #: By key: the turn, URL and path of the pages in the export, and where other URLs lead.
        self._chosen, self._moves = Scratch[tuple[int, str, str]](), Scratch[str]()
        for url in recorded_urls(ledger):
            self.path(url)
        for url, to in Queue(ledger).moves():
            self._moves.add(_key(url), to)

    def path(self, url: str) -> str:
        return self._assign(url)[0]

    def choose(self, url: str) -> str:
        """Note that a page is in the export, so that links may lead to it, and give its path."""
        path, turn = self._assign(url)
        self._chosen.add(_key(url), (turn, url, path))
        return path

    def _assign(self, url: str) -> tuple[str, int]:
        if known := self._paths.get(url):
            return known[0]
        stem, salt = _stem(url, self._suffix), url
        path = stem + self._suffix
        while (folded := unicodedata.normalize("NFKD", path.upper().casefold())) in self._taken:
            salt = blake2b(salt.encode(), digest_size=4).hexdigest()
            path = f"{stem}-{salt}{self._suffix}"
        self._taken.add(folded, None)
        self._paths.add(url, assigned := (path, next(self._turns)))
        return assigned

    def target(self, url: str) -> str | None:
        """Give the file of the page that a link leads to, by whichever spelling, redirect or dropped duplicate."""
        # In a crawl with no rendering, a route is no page of its own.
        return self._target(url) or (self._target(url.partition("#")[0]) if route_of(url) else None)

    def _target(self, url: str) -> str | None:
        for _ in range(_MAX_REDIRECTS):
            key, exact = _key(url), url.partition("#")[0] + route_of(url)
            if pages := self._chosen.get(key):
                return min((own != exact, turn, path) for turn, own, path in pages)[2]
            if not (moves := self._moves.get(key)):
                break
            url = moves[0]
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
