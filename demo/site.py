"""A small made-up site, built from one template and served on loopback."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template

_FOLDER = Path(__file__).parent
# The same port each time makes a second run a recrawl of the same site.
_PORT = 8471


def build() -> dict[str, bytes]:
    template = Template((_FOLDER / "template.html").read_text("utf-8"))
    pages = tomllib.loads((_FOLDER / "pages.toml").read_text("utf-8"))
    return {path: template.substitute({"head": ""} | page).encode() for path, page in pages.items()}


@contextmanager
def serving(port: int = _PORT) -> Iterator[str]:
    pages = build()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = pages.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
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
