"""Puts an export in its place once it is whole: a file or a folder, here or in object storage."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from crawler.core.errors import BusyError, SitemillError
from crawler.store.folder import lock
from crawler.store.inputs.remote import asking, is_remote, locate
from crawler.store.ledger.parts import replace_file

# Beside the files that are being put in place, it lists them. So the next export knows what a broken one has left.
_UNFINISHED = ".unfinished-export"
_UPLOADS_AT_ONCE = 100


@contextmanager
def draft_of(to: str, *, is_folder: bool) -> Iterator[Path]:
    """Give the path to write to. Nothing is overwritten, but for what a broken export has left."""
    place = unquote(to[len("file://") :]) if to.lower().startswith("file://") else to
    try:
        with (_remote if is_remote(place) else _local)(place, is_folder) as draft:
            if is_folder:
                draft.mkdir()
            yield draft
    except BusyError:
        raise SitemillError(f"another export is writing {to}") from None
    except OSError as error:
        raise SitemillError(f"cannot write {to}: {error.strerror or error}") from None


@contextmanager
def _local(to: str, is_folder: bool) -> Iterator[Path]:
    path = Path(to).expanduser().resolve()
    # An empty folder may be a mount, or someone's working directory, so it is filled and not replaced.
    is_filled = is_folder and path.is_dir()
    if is_folder:
        path.parent.mkdir(parents=True, exist_ok=True)
    work = path / _UNFINISHED if is_filled else path.with_name(f".{path.name[:50]}{_UNFINISHED}")
    moving, draft = work / "moving", work / "draft"
    left = set(json.loads(moving.read_bytes())) if moving.exists() else set()
    if path.exists() and not (is_filled and {entry.name for entry in path.iterdir()} <= {_UNFINISHED, *left}):
        raise SitemillError(f"{to} exists already")
    work.mkdir(exist_ok=True)
    descriptor = lock(work)
    try:
        _remove(*(path / Path(name).name for name in left), moving, draft)
        yield draft
        if is_filled:
            names = sorted(entry.name for entry in draft.iterdir())
            replace_file(moving, [json.dumps(names).encode()])
            for name in names:
                (draft / name).rename(path / name)
            moving.unlink()
        else:
            if not is_folder:
                with draft.open("rb") as file:
                    os.fsync(file.fileno())
            draft.rename(path)
    finally:
        if not moving.exists():
            shutil.rmtree(work)
        os.close(descriptor)


def _remove(*paths: Path) -> None:
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


@contextmanager
def _remote(to: str, is_folder: bool) -> Iterator[Path]:
    system, path = locate(to)
    marker = f"{path}/{_UNFINISHED}"
    with asking("write", to):
        # S3's console makes a folder as an empty object, whose name ends in a slash.
        found = system.find(path, detail=True).items()
        there = {
            name for name, facts in found if facts["size"] or not (name.endswith("/") or (is_folder and name == path))
        }
        left = {f"{path}/{name}" for name in json.loads(system.cat_file(marker))} if marker in there else set()
        if there - ({marker, *left} if is_folder else set()):
            raise SitemillError(f"{to} exists already")
    with TemporaryDirectory(prefix="sitemill-") as folder:
        yield (draft := Path(folder, "draft"))
        with asking("write", to):
            if not is_folder:
                system.put_file(str(draft), path)
                return
            for name in there & left:
                system.rm_file(name)
            files = (Path(top, name) for top, _, names in os.walk(draft) for name in names)
            names = [str(file.relative_to(draft)) for file in files]
            system.pipe_file(marker, json.dumps(names).encode())
            # The list of contents or the card, at the top, comes last.
            for level in ([name for name in names if "/" in name], [name for name in names if "/" not in name]):
                waiting = iter(level)
                while batch := list(islice(waiting, _UPLOADS_AT_ONCE)):
                    system.put([str(draft / name) for name in batch], [f"{path}/{name}" for name in batch])
            system.rm_file(marker)
