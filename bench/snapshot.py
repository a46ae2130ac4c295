"""The product as one commit has it, run through its public interface, with its records cached."""

import gzip
import hashlib
import json
import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

Record = dict[str, Any]

_PRODUCT = ("crawler", "pipelines_config", "requirements.txt")
# A site is crawled under this name through a proxy on loopback, so that no port gets into its records.
_SITE = "http://site.example/"
_BY_CHANCE = ("fetched_at", "ip", "warc", "timings")
_DISTILL = """
import gzip, json, pathlib, sys, crawler
# A profile that does not load must stop the run. The same error on both sides would look like no change.
crawler.distill("<p>A page.", profile=sys.argv[1])
for line in sys.stdin:
    name, url = json.loads(line)
    page = gzip.decompress(pathlib.Path(name).read_bytes()) if name.endswith(".gz") else pathlib.Path(name)
    try:
        record = crawler.distill(page, url, profile=sys.argv[1]).to_dict()
    except Exception as error:
        record = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(record), flush=True)
"""


@dataclass(frozen=True, slots=True)
class Source:
    """A page, a document, or the folder of a site."""

    name: str
    path: Path
    #: A page's address, or the file of a site at which its crawl starts.
    url: str | None = None


class Snapshot:
    """Without a commit, it is the working tree as it is now: later edits do not reach it."""

    def __init__(self, commit: str | None, profile: str, cache: Path) -> None:
        tree = _git("rev-parse", "--verify", f"{commit}^{{tree}}").decode().strip() if commit else _working_tree()
        self._code = cache / _digest(_git("ls-tree", tree, *_PRODUCT))
        if not self._code.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=cache) as scratch:
                (code := Path(scratch, "code")).mkdir()
                subprocess.run(["tar", "-xC", code], input=_git("archive", tree, *_PRODUCT), check=True)
                # Another comparison may have been quicker.
                with suppress(OSError):
                    code.rename(self._code)
        is_file = Path(profile).is_file()
        self._profile = str(Path(profile).resolve()) if is_file else profile
        self._env = {
            name: value for name, value in os.environ.items() if not re.match("SITEMILL_|.*_PROXY", name, re.I)
        }
        self._env |= {"PYTHONPATH": str(self._code), "SCRAPY_SETTINGS_MODULE": "crawler.settings"}
        self._distiller: subprocess.Popen[str] | None = None
        pins = set(re.findall(r"(?m)^[\w.-]+(?===)", (self._code / "requirements.txt").read_text()))
        libraries = sorted({(d.name, d.version) for d in distributions() if d.name.lower().replace("_", "-") in pins})
        given = list(_profile_files(Path(profile))) if is_file else profile
        self._records = self._code / "records" / _digest(given, libraries, sys.version, Path(__file__).read_bytes())
        self._records.mkdir(parents=True, exist_ok=True)

    def records(self, source: Source) -> dict[str, Record]:
        """Give the source's records by name. A page that fails or is skipped has one that says why."""
        files = sorted(source.path.rglob("*")) if source.path.is_dir() else [source.path]
        cached = self._records / _digest(source, [(file, file.stat().st_mtime_ns) for file in files])
        if not cached.exists():
            found = self._crawl(source) if source.path.is_dir() else {source.name: self._distill(source)}
            partly = cached.with_suffix(f".{os.getpid()}")
            partly.write_bytes(gzip.compress(json.dumps(found).encode(), 1))
            partly.replace(cached)
        return {name: _lasting(record) for name, record in json.loads(gzip.decompress(cached.read_bytes())).items()}

    def close(self) -> None:
        if self._distiller:
            self._distiller.communicate()

    def _distill(self, source: Source) -> Record:
        if not self._distiller:
            self._distiller = subprocess.Popen(
                [sys.executable, "-c", _DISTILL, self._profile],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                cwd=self._code,
                env=self._env,
            )
        print(json.dumps([str(source.path), source.url]), file=self._distiller.stdin, flush=True)
        if not (line := self._distiller.stdout.readline()):
            raise subprocess.CalledProcessError(self._distiller.wait(), f"distill {source.name}")
        return json.loads(line)

    def _crawl(self, site: Source) -> dict[str, Record]:
        handler = partial(_Proxy, directory=site.path)
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, TemporaryDirectory() as out:
            Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            proxies = dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{server.server_port}")
            command = [sys.executable, "-m", "scrapy", "crawl", "site", "-L", "ERROR", "-s", "DOWNLOAD_DELAY=0"]
            command += ["-a", f"seeds={_SITE}{site.url}", "-a", f"out={out}", "-a", f"profile={self._profile}"]
            try:
                subprocess.run(command, check=True, capture_output=True, cwd=self._code, env=self._env | proxies)
            finally:
                server.shutdown()
            skipped = {row["url"]: {"skipped": row["reason"]} for row in _rows(Path(out), "skipped-*.jsonl")}
            found = skipped | {row["url"]: row for row in _rows(Path(out), "pages-*.jsonl")}
        return {f"{site.name}/{url.removeprefix(_SITE)}": record for url, record in found.items()}


class _Proxy(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.startswith(_SITE):
            self.path = "/" + self.path.removeprefix(_SITE)
            super().do_GET()
        else:
            self.send_error(404)

    def log_message(self, *_: object) -> None:
        pass


def _lasting(record: Record) -> Record:
    """Leave out what two runs of one commit may differ in."""
    if origin := record.get("origin"):
        record["origin"] = {key: origin.get(key) for key in ("content_type", "made_by")}
    return {key: value for key, value in record.items() if key not in _BY_CHANCE}


def _rows(out: Path, pattern: str) -> Iterator[Record]:
    return (json.loads(line) for path in sorted(out.glob(pattern)) for line in path.read_bytes().splitlines())


def _profile_files(file: Path) -> Iterator[str]:
    """Digest a profile and each file that it names, such as a model or another profile."""
    yield _digest(file.read_bytes())
    values = [tomllib.loads(file.read_text("utf-8"))] if file.suffix == ".toml" else []
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str) and os.path.isfile(named := file.parent / value):  # noqa: PTH113 (any string)
            yield from _profile_files(named)


def _working_tree() -> str:
    with TemporaryDirectory() as scratch:
        _git("add", *_PRODUCT, GIT_INDEX_FILE=f"{scratch}/index")
        return _git("write-tree", GIT_INDEX_FILE=f"{scratch}/index").decode().strip()


def _git(*arguments: str, **env: str) -> bytes:
    return subprocess.run(["git", *arguments], check=True, capture_output=True, env=os.environ | env).stdout


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
