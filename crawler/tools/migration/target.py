"""The folder that a migration writes. Nothing is written outside it, and nothing in it is lost unasked."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path

from crawler.core.errors import SitemillError
from crawler.tools.migration.paths import INCLUDES, REPORT

VERSION = 1
#: A line with the version, and then a line for each file as it is written, so that a killed run can be repeated.
MANIFEST = f"{REPORT}/files.jsonl"
_PARTIAL = f"{REPORT}/partial"


class Target:
    """``out`` is the output folder that is migrated, and ``source`` the old site's own, if it has one."""

    def __init__(self, folder: Path, out: Path, source: Path | None, *, force: bool, dry_run: bool) -> None:
        self.folder, self._dry_run = folder, dry_run
        self._written: dict[str, str] = {}
        with self._writing(""):
            self._root = folder.resolve()
            for name, other in (("the old site", source), ("the output folder", out.resolve())):
                if other and (
                    other.is_relative_to(self._root) or (other == source and self._root.is_relative_to(other))
                ):
                    raise SitemillError(f"{folder} overlaps {name}, {other}: name a folder apart from it")
            if self._root.exists() and not self._root.is_dir():
                raise SitemillError(f"{folder} is not a folder")
            self._earlier = self._read_manifest()
            if not force and (other_file := next(self._others(), None)):
                raise SitemillError(
                    f"{folder} has files that no migration wrote, or that were changed since, such as {other_file}: "
                    "name another folder, or use --force"
                )

    def write(self, path: str, content: str | bytes | Path, *, replace: bool = True) -> None:
        if self._dry_run:
            return
        with self._writing(path):
            if not self._written:
                self._place(MANIFEST)
                self._save([{"version": VERSION}, *self._earlier], "w")
                self._written[MANIFEST] = ""
            file, partial = self._place(path), self._place(_PARTIAL)
            if replace or not file.exists():
                partial.unlink(missing_ok=True)
                if isinstance(content, Path):
                    shutil.copyfile(content, partial)
                else:
                    partial.write_bytes(content.encode("utf-8", "replace") if isinstance(content, str) else content)
                self._written[path] = _digest(partial)
                self._save([(path, self._written[path])], "a")
                # This replaces a link, where writing would change the file that it leads to.
                partial.replace(file)

    def finish(self) -> None:
        """Remove the unchanged files of an earlier migration that this one has not written again."""
        if self._dry_run:
            return
        with self._writing(MANIFEST):
            stale = {(path, digest) for path, digest in self._earlier if path not in self._written}
            for path in [path for path in self._files() if not _is_shared(path)] if stale else []:
                if path not in self._written and (path, _digest(self._root / path)) in stale:
                    (self._root / path).unlink()
                    with suppress(OSError):
                        os.removedirs((self._root / path).parent)
            del self._written[MANIFEST]
            self._save([{"version": VERSION}, *self._written.items()], "w")

    def _place(self, path: str) -> Path:
        file = self._root / path
        if not file.parent.resolve().is_relative_to(self._root):
            raise SitemillError(f"cannot write {self.folder / path}: a link leads it outside {self.folder}")
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def _save(self, lines: Sequence[object], mode: str) -> None:
        if mode == "w":
            (self._root / MANIFEST).unlink(missing_ok=True)
        with (self._root / MANIFEST).open(mode, encoding="utf-8") as file:
            file.writelines(f"{json.dumps(line)}\n" for line in lines)

    def _read_manifest(self) -> set[tuple[str, str]]:
        entries = set[tuple[str, str]]()
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError, StopIteration):
            lines = map(json.loads, (self._root / MANIFEST).read_bytes().splitlines())
            if (version := next(lines)["version"]) > VERSION:
                raise SitemillError(f"{self.folder} has format {version}, which is newer: upgrade Sitemill")
            entries.update((path, digest) for path, digest in lines)
        return entries

    def _files(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self._root):
            links = [name for name in folders if Path(folder, name).is_symlink()]
            yield from (Path(folder, name).relative_to(self._root).as_posix() for name in sorted(names + links))

    def _others(self) -> Iterator[str]:
        for path in self._files():
            is_ours = self._earlier and (path in (MANIFEST, _PARTIAL) or _is_shared(path))
            if not is_ours and (not self._earlier or (path, _digest(self._root / path)) not in self._earlier):
                yield path

    @contextmanager
    def _writing(self, path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise SitemillError(f"cannot write {self.folder / path}: {getattr(error, 'strerror', error)}") from None


def _is_shared(path: str) -> bool:
    """The new site's chrome is there to be edited."""
    return path == ".htaccess" or path.startswith(f"{INCLUDES}/")


def _digest(file: Path) -> str:
    if file.is_symlink() or not file.is_file():
        return ""
    with file.open("rb") as opened:
        return file_digest(opened, "sha256").hexdigest()[:16]
