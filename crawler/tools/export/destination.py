"""Puts an export in its place once it is whole: a file or a folder, here or in object storage."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from crawler.core.errors import SitemillError
from crawler.store.inputs.remote import asking, is_remote, locate
from crawler.tools.export.paths import CONTENTS

_UPLOADS_AT_ONCE = 100


@contextmanager
def draft_of(to: str, *, is_folder: bool) -> Iterator[Path]:
    """Give the path to write to. Nothing that exists is overwritten, and nothing is left after a failure."""
    try:
        with (_remote if is_remote(to) else _local)(to, is_folder) as draft:
            if is_folder:
                draft.mkdir()
            yield draft
    except OSError as error:
        raise SitemillError(f"cannot write {to}: {error.strerror or error}") from None


@contextmanager
def _local(to: str, is_folder: bool) -> Iterator[Path]:
    path = Path(to).expanduser().resolve()
    is_there = path.exists()
    if is_there and not (is_folder and path.is_dir() and not any(path.iterdir())):
        raise SitemillError(f"{to} exists already")
    if is_folder:
        path.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder may be a mount, or someone's working directory, so it is filled and not replaced.
    with TemporaryDirectory(prefix=".export-", dir=path if is_there else path.parent) as folder:
        yield (draft := Path(folder, "draft"))
        if is_there:
            for entry in list(draft.iterdir()):
                entry.rename(path / entry.name)
            return
        if not is_folder:
            with draft.open("rb") as file:
                os.fsync(file.fileno())
        draft.rename(path)


@contextmanager
def _remote(to: str, is_folder: bool) -> Iterator[Path]:
    system, path = locate(to)
    with asking("write", to):
        if system.exists(path) and not (is_folder and system.isdir(path) and not system.ls(path)):
            raise SitemillError(f"{to} exists already")
    with TemporaryDirectory(prefix="sitemill-") as folder:
        yield (draft := Path(folder, "draft"))
        with asking("write", to):
            if not is_folder:
                system.put_file(str(draft), path)
                return
            files = (Path(top, name) for top, _, names in os.walk(draft) for name in names)
            pages = (file for file in files if file != draft / CONTENTS)
            while batch := list(islice(pages, _UPLOADS_AT_ONCE)):
                system.put(list(map(str, batch)), [f"{path}/{file.relative_to(draft)}" for file in batch])
            # It comes last, so that a folder which has it is whole.
            system.put_file(str(draft / CONTENTS), f"{path}/{CONTENTS}")
