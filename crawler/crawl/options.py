"""A run's options, read from the spider's arguments and the settings, and checked before anything is written."""

import os
import re
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from scrapy import Spider
from scrapy.settings import BaseSettings

from crawler.core.documents.conversion import require_extra
from crawler.core.documents.ocr import ocr_languages
from crawler.core.errors import SitemillError, unknown
from crawler.core.metadata.rights import USES
from crawler.crawl.defaults import OWN
from crawler.crawl.mode import Mode
from crawler.store.inputs.remote import is_remote

Number = TypeVar("Number", int, float)

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True, slots=True)
class Options:
    mode: Mode
    #: The id that scrapyd has given the run.
    job: str | None
    out: Path
    upload: str | None
    profile: str
    languages: tuple[str, ...]
    obey: tuple[str, ...]
    workers: int
    siblings: int
    max_size: int
    max_elements: int
    max_sitemap_size: int
    page_timeout: float
    part_size: int
    compress: bool
    timings: bool
    obey_robots_meta: bool
    host_failures: int
    max_wait: float
    trap_pages: int
    accept_losses: bool
    separate_records: bool
    documents: bool
    #: Tesseract's languages, or nothing.
    ocr: str
    max_document_size: int
    document_memory: int

    @property
    def max_any_size(self) -> int:
        """The limit for what may be either a page or a document. As in each of theirs, 0 is none."""
        limits = self.max_size, self.max_document_size
        return min(limits) and max(limits)

    @classmethod
    def read(cls, spider: Spider, settings: BaseSettings) -> "Options":
        for name in settings:
            if str(name).startswith("SITEMILL_") and name not in OWN:
                raise unknown("setting", str(name), OWN)

        def whole(name: str) -> int:
            return number(name, settings[name], int)

        profile = _argument(spider, "profile") or "default"
        documents, ocr = reads_documents(spider), ocr_languages(_switch(spider, "ocr"))
        if ocr and not documents:
            raise SitemillError("ocr reads the scanned pages of PDFs, so it needs -a documents=true")
        mode, job = Mode.of(spider), _argument(spider, "_job") or None
        shares_folder = bool(_root(settings) or job)
        return cls(
            mode=mode,
            job=job,
            out=(out := _out(spider, settings, profile, shares_folder)),
            upload=_upload(settings, out, shares_folder),
            profile=profile,
            languages=language_codes(getattr(spider, "languages", None)),
            obey=uses(getattr(spider, "obey", None)),
            workers=worker_count(settings),
            siblings=whole("SITEMILL_SIBLINGS"),
            max_size=whole("DOWNLOAD_MAXSIZE"),
            max_elements=whole("SITEMILL_MAX_ELEMENTS") or 1 << 62,
            max_sitemap_size=whole("SITEMILL_MAX_SITEMAP_SIZE"),
            page_timeout=number("SITEMILL_PAGE_TIMEOUT", settings["SITEMILL_PAGE_TIMEOUT"], float),
            documents=documents,
            ocr=ocr,
            max_document_size=whole("SITEMILL_MAX_DOCUMENT_SIZE"),
            document_memory=whole("SITEMILL_DOCUMENT_MEMORY"),
            part_size=whole("SITEMILL_PART_SIZE") or 1 << 62,
            compress=truth("SITEMILL_COMPRESS", settings["SITEMILL_COMPRESS"]),
            timings=truth("SITEMILL_TIMINGS", settings["SITEMILL_TIMINGS"]),
            obey_robots_meta=truth("SITEMILL_OBEY_ROBOTS_META", settings["SITEMILL_OBEY_ROBOTS_META"]),
            host_failures=whole("SITEMILL_HOST_FAILURES"),
            max_wait=number("SITEMILL_MAX_WAIT", settings["SITEMILL_MAX_WAIT"], float),
            trap_pages=whole("SITEMILL_TRAP_PAGES"),
            accept_losses=truth("SITEMILL_ACCEPT_LOSSES", settings["SITEMILL_ACCEPT_LOSSES"]),
            # Our own spiders have no other items.
            separate_records=truth("SITEMILL_SEPARATE_RECORDS", settings["SITEMILL_SEPARATE_RECORDS"])
            and not mode.uses_ledger,
        )


def worker_count(settings: BaseSettings | None) -> int:
    if settings is None or (workers := settings["SITEMILL_WORKERS"]) is None:
        workers = os.environ.get("SITEMILL_WORKERS") or available_cores()
    return number("SITEMILL_WORKERS", workers, int)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def number(name: str, value: object, kind: type[Number]) -> Number:
    try:
        if (result := kind(str(value))) >= 0:
            return result
    except ValueError:
        pass
    raise SitemillError(f"{name} must be a {'whole ' if kind is int else ''}number, 0 or more, not {value!r}")


def truth(name: str, value: object) -> bool:
    if (word := str(value).strip().lower()) not in _TRUTHS:
        raise SitemillError(f"{name} must be true or false, not {value!r}")
    return _TRUTHS[word]


def reads_documents(spider: Spider) -> bool:
    if wanted := truth("documents", _switch(spider, "documents")):
        require_extra("documents=true")
    return wanted


def _switch(spider: Spider, name: str) -> bool | str:
    return getattr(spider, name, None) is True or _argument(spider, name) or False


def _argument(spider: Spider, name: str) -> str:
    """Another project's spider may have an attribute of the same name for a purpose of its own."""
    value = getattr(spider, name, None)
    return os.fspath(value).strip() if isinstance(value, str | Path) else ""


def _root(settings: BaseSettings) -> str | None:
    return settings["SITEMILL_OUTPUT_ROOT"] or os.environ.get("SITEMILL_OUTPUT_ROOT")


def _upload(settings: BaseSettings, out: Path, shares_folder: bool) -> str | None:
    """Jobs that share a folder share this setting too."""
    if not (url := str(settings["SITEMILL_UPLOAD"] or "").strip()):
        return None
    if not is_remote(url):
        raise SitemillError(f"SITEMILL_UPLOAD must be a URL such as s3://bucket/folder, not {url!r}")
    return f"{url.rstrip('/')}/{out.name}" if shares_folder else url


def _out(spider: Spider, settings: BaseSettings, profile: str, shares_folder: bool) -> Path:
    """Under a root, or on scrapyd, jobs share a folder, so each gets its own below it, named for what it crawls."""
    root = _root(settings)
    if not (out := _argument(spider, "out")):
        out = "output"
        if shares_folder:
            subject = _argument(spider, "subject")
            label = re.sub(r"[^\w.]+", "-", Path(subject.partition(" ")[0]).name)[:40]
            digest = blake2b(f"{subject}\n{profile}".encode(errors="replace"), digest_size=4).hexdigest()
            root, out = root or out, "-".join(filter(None, (spider.name, label, digest)))
    return Path(root or "").expanduser() / Path(out).expanduser()


def _words(value: object) -> list[str]:
    return re.findall(r"[^\s,;\"']+", value) if isinstance(value, str) else value if isinstance(value, list) else []


def uses(value: object) -> tuple[str, ...]:
    names = tuple(word.lower().replace("_", "-") for word in _words(value))
    if wrong := [name for name in names if name not in USES]:
        raise unknown("use in obey", wrong[0], USES)
    return names


def language_codes(value: object) -> tuple[str, ...]:
    for word in (words := _words(value)):
        if not re.fullmatch(r"[a-zA-Z]{2,3}([-_]\w+)*", word):
            raise SitemillError(f"languages must be codes such as en,de, and {word!r} is none")
    return tuple(re.split("[-_]", word)[0].lower() for word in words)
