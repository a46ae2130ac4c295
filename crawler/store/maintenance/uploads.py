"""Keeps a copy of the output folder in object storage."""

import logging
import re
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from time import monotonic

from crawler.core.errors import SitemillError
from crawler.store.inputs.remote import asking, locate
from crawler.store.ledger.database import NAME, Ledger
from crawler.store.records.history import history_break
from crawler.store.records.indexes import INDEX, SKIPPED
from crawler.store.records.reader import read_bytes

logger = logging.getLogger(__name__)

# After a failure the store is left alone for a second, and then for twice as long each time, up to this.
_LONGEST_PAUSE = 300
_PART = re.compile(r"(?:archive|pages)-\d+-([^\W_]+)\w*\..*")
# Where the store keeps the parts that a rebuilt folder has lost, in whole or in part.
_LOST = "lost"
# So much of a part's end tells it from another of its name, since records have ids and times.
_COMPARED = 4096


class TakenError(SitemillError):
    """The store holds something else, so trying again will not help."""


@dataclass(frozen=True, slots=True)
class _Folder:
    """What the ledger says, for a thread that cannot ask it."""

    id: str
    #: The length of each finished part.
    parts: dict[str, int]
    replaced: frozenset[str]
    #: The ids that it had before it was rebuilt.
    former_ids: frozenset[str]

    @classmethod
    def of(cls, ledger: Ledger) -> "_Folder":
        parts = dict(ledger.run("SELECT name, length FROM files WHERE sealed AND length ORDER BY name"))
        is_rebuilt = (broken := history_break(ledger)) and "rebuilt" in broken[1]
        names = [*parts, *(ledger.fact("lost") or ())] if is_rebuilt else []
        ids = {part[1] for part in map(_PART.fullmatch, names) if part} - {ledger.fact("id")}
        return cls(ledger.fact("id"), parts, frozenset(ledger.fact("replaced") or ()), frozenset(ids))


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
                logger.warning(
                    "%s; the crawl goes on%s", error, "" if isinstance(error, TakenError) else ", and tries again"
                )
            self._pause = min(2 * self._pause or 1, _LONGEST_PAUSE) if error else 0
            self._not_before = monotonic() + self._pause
        if self._pending or monotonic() < self._not_before:
            return
        folder = _Folder.of(ledger)
        if self._sizes is None or not folder.parts.items() <= self._sizes.items():
            self._pending = Future()
            # An executor's thread would hold the process up after a second Ctrl-C.
            Thread(target=self._work, args=(self._pending, folder), daemon=True).start()

    def finish(self, ledger: Ledger) -> None:
        """Send the rest, and then the ledger and the report, which make it a whole folder."""
        if self._pending:
            self._pending.exception()
        self._send_parts(_Folder.of(ledger))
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

    def _work(self, result: Future[None], folder: _Folder) -> None:
        try:
            self._send_parts(folder)
        except Exception as error:
            result.set_exception(error)
        else:
            result.set_result(None)

    def _send_parts(self, folder: _Folder) -> None:
        sizes = self._list(folder) if self._sizes is None else self._sizes
        self._sizes = sizes
        for name, length in folder.parts.items():
            if sizes.get(name) != length:
                self._send(self._out / name)
                sizes[name] = length

    def _list(self, folder: _Folder) -> dict[str, int]:
        """No part that the folder lacks is ever overwritten. Nothing is sent while the store has such a one."""
        with asking("upload to", self._url):
            found = self._system.find(self._root, maxdepth=1, detail=True)
            sizes = {path.rpartition("/")[2]: facts["size"] for path, facts in found.items()}
            ids = {name: part[1] for name in sorted(sizes.keys() - folder.replaced) if (part := _PART.fullmatch(name))}
            # Two copies of a folder that have gone their own ways differ in their last parts.
            last = {(name[0], own): name for name, own in ids.items() if name in folder.parts}.values()
            strays = [name for name in ids if sizes[name] != folder.parts.get(name) or name in last]
            strays = [name for name in strays if not self._has_start(name, sizes[name], folder)]
            for name in (name for name in strays if ids[name] not in folder.former_ids):
                if ids[name] != folder.id and name not in folder.parts:
                    raise TakenError(f"{self._url} holds another output folder's {name}: upload to a place of its own")
                raise TakenError(
                    f"{self._url} holds a later state of {self._out}, with its own {name}: download that and crawl "
                    "into it, or upload to a new place"
                )
            for name in strays:
                self._system.cp_file(f"{self._root}/{name}", f"{self._root}/{_LOST}/{name}")
                self._system.rm_file(f"{self._root}/{name}")
                logger.warning("%s has lost %s, which %s now keeps in %s/", self._out, name, self._url, _LOST)
                del sizes[name]
        return sizes

    def _has_start(self, name: str, size: int, folder: _Folder) -> bool:
        """Tell whether what the store has is a part of the folder, or the start of one whose upload broke off."""
        if name not in folder.parts or size > folder.parts[name]:
            return False
        start = max(0, size - _COMPARED)
        stored = self._system.cat_file(f"{self._root}/{name}", start=start, end=size) if size else b""
        return bool(stored == read_bytes(self._out / name, start, size - start))
