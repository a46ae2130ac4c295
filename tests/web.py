"""Loopback sites for the tests, and a reader of what a crawl wrote."""

import json
import random
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

from warcio.archiveiterator import ArchiveIterator

WORDS = re.findall(
    r"\w+",
    "river stone wheel grain water miller bridge valley harvest morning winter timber furrow sluice meadow village "
    "orchard lantern market cellar barley weather journey shadow copper kettle window garden ladder thunder",
)
FOOTER = "Copyright of the Example Gazette, which has been printed in this town since the flood."


def prose(seed, sentences=4):
    """Sentences that no other seed gives."""
    pick = random.Random(str(seed)).choices
    shape = "The {} near the {} was a {} for the {}, and we took the {} to a {} by the {}."
    return " ".join(shape.format(*pick(WORDS, k=7)) for _ in range(sentences))


def page(name, *links, text=None, head="", footer=FOOTER):
    """An article in the site's template. Its text is ``prose(name)``."""
    menu = "".join(f'<li><a href="{link}">Section</a>' for link in links)
    return (
        f'<!doctype html><html lang="en"><head><title>Story {name} | Gazette</title>{head}</head><body>'
        f"<nav><ul>{menu}</ul></nav><article><h1>Story {name}</h1><p>{text or prose(name)}</p></article>"
        f"<footer><p>{footer}</p></footer></body></html>"
    )


def star(count, prefix="/p"):
    """A home page that links to ``count`` others."""
    paths = [f"{prefix}{number}" for number in range(count)]
    return {"/": page("/", *paths)} | {path: page(path, "/") for path in paths}


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html"
    delay: float = 0
    #: Sent in place of all else, and then the connection is closed.
    raw: bytes | None = None


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


def in_turn(*replies):
    """Give each reply once, and then always the last."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


@dataclass
class Hit:
    path: str
    headers: object
    time: float
    body: bytes = b""


class Site(ThreadingHTTPServer):
    """``pages`` maps a path, or ``"*"``, to HTML, a ``Reply``, or a function of the ``Hit`` that gives either."""

    daemon_threads = True
    request_queue_size = 128
    #: A service that outlives a test remembers a site by its host and port, so no two sites may share them.
    _addresses: ClassVar = set()

    def __init__(self, pages, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        while self.server_address in self._addresses:
            self.server_close()
            super().__init__((host, 0), _Handler)
        self._addresses.add(self.server_address)
        self.pages, self.hits = pages, []
        self.url = f"http{'s' if tls else ''}://{host}:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        """What was asked for, less the files that any site is asked for."""
        return [hit.path for hit in self.hits if not hit.path.endswith(("/robots.txt", "/sitemap.xml", "/tdmrep.json"))]

    def keeps_delay(self, seconds, after):
        """Tell whether the requests that had to wait for the answer to ``after`` came no sooner than a delay allows.

        The gap between two of them says nothing, since the first may have been slow to arrive.
        """
        start = next(hit.time for hit in self.hits if hit.path == after)
        later = sorted(hit.time for hit in self.hits if hit.time > start)
        return len(later) > 2 and all(moment - start >= turn * seconds for turn, moment in enumerate(later))

    def handle_error(self, request, client_address):
        """Crawls that are killed or that give up hang up at any moment."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.hits.append(hit := Hit(self.path, self.headers, time.monotonic(), sent))
        reply = self.server.pages.get(self.path, self.server.pages.get("*"))
        reply = reply(hit) if callable(reply) else reply
        reply = Reply(status=404) if reply is None else reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.delay)
        if reply.raw is not None:
            self.wfile.write(reply.raw)
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass


def rows(out, pattern):
    return [json.loads(line) for path in sorted(Path(out).glob(pattern)) for line in path.read_bytes().splitlines()]


def path_of(url):
    return "/" + url.split("/", 3)[3]


@dataclass
class Output:
    """Reads the folder as a user's own script would, with none of Sitemill's code."""

    out: Path
    status: int = 0
    log: str = ""

    @property
    def records(self):
        return rows(self.out, "pages-*.jsonl")

    @property
    def paths(self):
        return sorted(path_of(record["url"]) for record in self.records)

    @property
    def by_path(self):
        return {path_of(record["url"]): record for record in self.records}

    @property
    def skipped(self):
        return {path_of(row["url"]): row["reason"] for row in rows(self.out, "skipped-*.jsonl")}

    @property
    def report(self):
        return json.loads((self.out / "run.json").read_text())

    def archived(self, kind=None):
        """List the headers and the raw block of each WARC record."""
        found = []
        for path in sorted(self.out.glob("*.warc.gz")):
            with path.open("rb") as file:
                for record in ArchiveIterator(file, no_record_parse=True):
                    if kind in (None, record.rec_type):
                        found.append((dict(record.rec_headers.headers), record.raw_stream.read()))
        return found
