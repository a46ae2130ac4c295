"""Keeps a copy of the output folder in object storage."""

import logging
import re
from concurrent.futures import Future
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from time import monotonic

from crawler.core.errors import SitemillError
from crawler.store.inputs.remote import asking, locate
from crawler.store.ledger.database import NAME, Ledger
from crawler.store.records.indexes import INDEX, SKIPPED

logger = logging.getLogger(__name__)

# After a failure the store is left alone for a second, and then for twice as long each time, up to this.
_LONGEST_PAUSE = 300
_PART = re.compile(r"(?:archive|pages)-\d+-([^\W_]+)\w*\..*")


class Uploads:
    """The store's own list of files says what is done, so there is no state that a kill could lose."""

    def __init__(self, out: Path, url: str) -> None:
        self._out, self._url = out, url
        self._system, self._root = locate(url)
        #: The size of each file in the store, once it has been listed.
        self._sizes: dict[str, int] | None = None
        self._pending: Future[None] | None = None
        self._pause = self._not_before = 0.0

    def catch_up(self, ledger: Ledger) -> None:
        """Start to send the finished parts that the store lacks. Call it right after a commit."""
        if self._pending and self._pending.done():
            error, self._pending = self._pending.exception(), None
            if error and not self._pause:
                logger.warning("%s; the crawl goes on, and tries again", error)
            self._pause = min(2 * self._pause or 1, _LONGEST_PAUSE) if error else 0
            self._not_before = monotonic() + self._pause
        if self._pending or monotonic() < self._not_before:
            return
        parts, own = _sealed(ledger), ledger.fact("id")
        if self._sizes is None or not parts.items() <= self._sizes.items():
            self._pending = Future()
            # An executor's thread would hold the process up after a second Ctrl-C.
            Thread(target=self._work, args=(self._pending, parts, own), daemon=True).start()

    def finish(self, ledger: Ledger) -> None:
        """Send the rest, and then the ledger and the report, which make it a whole folder."""
        if self._pending:
            self._pending.exception()
        self._send_parts(_sealed(ledger), ledger.fact("id"))
        assert self._sizes is not None
        changes = sorted(self._out.glob("changes-*.jsonl"))
        earlier = [path for path in changes[:-1] if self._sizes.get(path.name) != path.stat().st_size]
        for path in [*earlier, *changes[-1:], self._out / INDEX, self._out / SKIPPED]:
            self._send(path)
        with asking("upload to", self._url), TemporaryDirectory(prefix="sitemill-") as folder:
            ledger.copy_to(Path(folder, NAME))
            self._send(Path(folder, NAME))
        # The end of a round may have replaced a part that was sent during it.
        for name in self._sizes.keys() & (ledger.fact("replaced") or ()):
            with asking(f"remove {name} from", self._url):
                self._system.rm_file(f"{self._root}/{name}")
        self._send(self._out / "run.json")

    def _send(self, path: Path) -> None:
        with asking(f"upload {path.name} to", self._url):
            self._system.put_file(str(path), f"{self._root}/{path.name}")

    def _work(self, result: Future[None], parts: dict[str, int], own: str) -> None:
        try:
            self._send_parts(parts, own)
        except Exception as error:
            result.set_exception(error)
        else:
            result.set_result(None)

    def _send_parts(self, parts: dict[str, int], own: str) -> None:
        sizes = self._list(parts, own) if self._sizes is None else self._sizes
        self._sizes = sizes
        for name, length in parts.items():
            if sizes.get(name) != length:
                self._send(self._out / name)
                sizes[name] = length

    def _list(self, parts: dict[str, int], own: str) -> dict[str, int]:
        with asking("upload to", self._url):
            found = self._system.find(self._root, maxdepth=1, detail=True)
        sizes = {path.rpartition("/")[2]: facts["size"] for path, facts in found.items()}
        for name in sizes.keys() - parts.keys():
            if (part := _PART.fullmatch(name)) and part[1] != own:
                raise SitemillError(f"{self._url} holds another output folder's {name}: upload to a place of its own")
        return sizes


def _sealed(ledger: Ledger) -> dict[str, int]:
    return dict(ledger.run("SELECT name, length FROM files WHERE sealed AND length ORDER BY name"))
