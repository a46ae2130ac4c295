"""A datatrove reader that runs Sitemill's pipelines on WARC shards."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from crawler.core.errors import SitemillError, missing_extra
from crawler.core.profiles.profile import load_profile
from crawler.crawl.spiders.offline import NOTHING_READ

try:
    from datatrove.data import Document
    from datatrove.pipeline.readers.base import BaseDiskReader
    from datatrove.utils.logging import logger
except ImportError:
    raise missing_extra("The datatrove step", "datatrove") from None


class SitemillReader(BaseDiskReader):  # type: ignore[misc]
    """Yields a document for each record with text: ``text`` is its text, and ``metadata`` all its other keys.

    Each file is a shard, so the records do not depend on the number of tasks. It is read by the ``warc`` spider in a
    process of its own, which brings the deadline for each page, and keeps Scrapy's reactor out of the executor.
    """

    name = "Sitemill"

    def __init__(
        self,
        data_folder: Any,
        *,
        profile: str | os.PathLike[str] = "default",
        languages: Iterable[str] = (),
        settings: Mapping[str, object] | None = None,
        glob_pattern: str | None = "**/*arc.gz",
        **options: Any,
    ) -> None:
        """``settings`` are Scrapy's and Sitemill's. The other options are those of datatrove's readers."""
        super().__init__(data_folder, glob_pattern=glob_pattern, **{"add_file_path": False} | options)
        files = load_profile(profile).spec.files
        self.profile = str(files[-1] if files else profile)
        self.languages = languages if isinstance(languages, str) else ",".join(languages)
        # The executor has a task on each core already.
        self.settings = {"SITEMILL_WORKERS": 1, **(settings or {}), "SITEMILL_COMPRESS": False}

    def read_file(self, filepath: str) -> Iterator[Document]:
        place = self.data_folder.resolve_paths(filepath)
        with TemporaryDirectory(prefix="sitemill-") as folder:
            local, out = place, Path(folder, "out")
            if not self.data_folder.is_local():
                self.data_folder.get_file(filepath, local := str(Path(folder, "shard")))
            with self.track_time("shard"):
                self._extract(local, out, place)
            for number, line in enumerate(_lines(out)):
                record = _with_id(orjson.loads(line), place, local != place)
                if document := self.get_document_from_dict(record, filepath, number):
                    yield document

    def _extract(self, path: str, out: Path, shown: str) -> None:
        arguments = {"path": path, "out": out, "profile": self.profile, "languages": self.languages}
        command = [sys.executable, "-P", "-m", "crawler", "crawl", "warc", "-L", "WARNING"]
        for flag, values in ("-a", arguments), ("-s", self.settings):
            command += [part for name, value in values.items() for part in (flag, f"{name}={value}")]
        environment = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "SCRAPY_SETTINGS_MODULE": "crawler.settings"}
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, errors="replace")
        report = json.loads((out / "run.json").read_bytes()) if (out / "run.json").exists() else {}
        # A shard with nothing to read is the shard's fault. Any other failure must fail the task, to be run again.
        if report.get("reason") != "finished" or (done.returncode and NOTHING_READ not in str(report["error"])):
            raise SitemillError(f"{shown}: {done.stderr.strip() or f'exit status {done.returncode}'}")
        if done.stderr:
            logger.warning("{}: {}", shown, done.stderr.strip())
        for reason, count in report["skipped"].items():
            self.stat_update(f"skipped/{reason}", value=count)

    def _default_adapter(self, data: dict[str, Any], path: str, id_in_file: int | str) -> dict[str, Any]:
        """datatrove's own would mix the record's ``metadata`` with its other keys."""
        text, name = data.pop(self.text_key, ""), data.pop(self.id_key, f"{path}/{id_in_file}")
        return {"text": text, "id": name, "metadata": data}


def _lines(out: Path) -> Iterator[bytes]:
    for part in sorted(out.glob("pages-*.jsonl")):
        with part.open("rb") as lines:
            yield from lines


def _with_id(record: dict[str, Any], place: str, remote: bool) -> dict[str, Any]:
    pointer = record["warc"]
    # A copy, fetched or unpacked, ends with the temporary folder.
    if remote or not Path(pointer["file"]).is_absolute():
        if (origin := record.get("origin")) and origin["file"] == pointer["file"]:
            origin["file"] = place
        pointer["file"] = place
    return record | {"id": pointer["record_id"] or f"{pointer['file']}:{pointer['offset']}"}
