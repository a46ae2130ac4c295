"""A small made-up site, built from one template and served on loopback. ``make demo`` runs this."""

import mimetypes
import sys
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template

_FOLDER = Path(__file__).parent
#: The same port each time makes a second run a recrawl of the same site.
PORT = 8471
# Asking for this path edits the site, so that a recrawl has something to find. Nothing links to it.
_NEXT_DAY = "/next-day"
_EDITS = {b"takes three days": b"takes a week", b"four newsletters": b"six newsletters"}
_NEWS = b"One sentence of the journal has changed, and so has the sidebar of every page.\n"


def build() -> dict[str, bytes]:
    template = Template((_FOLDER / "template.html").read_text("utf-8"))
    pages = tomllib.loads((_FOLDER / "pages.toml").read_text("utf-8"))
    return {path: template.substitute({"head": ""} | page).encode() for path, page in pages.items()}


@contextmanager
def serving(port: int = PORT) -> Iterator[str]:
    """Serve on the port, or on any other if it is taken, and give the URL."""
    pages = build() | {f"/{file.name}": file.read_bytes() for file in (_FOLDER / "files").iterdir()}
    pages[_NEXT_DAY] = _NEWS

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == _NEXT_DAY:
                for old, new in _EDITS.items():
                    pages.update({path: body.replace(old, new) for path, body in pages.items()})
            body = pages.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", mimetypes.guess_type(self.path)[0] or "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


if __name__ == "__main__":
    with serving() as url, suppress(KeyboardInterrupt):
        if f":{PORT}/" not in url:
            print(f"Port {PORT} is in use, so give the address below where the manual has that port.", file=sys.stderr)
        print(f"The demo site is at {url} until Ctrl-C.", flush=True)
        threading.Event().wait()
