"""Writes a Markdown or text file for each page, and an ``llms.txt`` that lists them."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from crawler.core.render.escaping import escape
from crawler.core.render.markdown import to_markdown
from crawler.core.render.view import ReaderView
from crawler.core.urls.routes import route_of
from crawler.store.records.history import Record
from crawler.store.records.writer import to_line
from crawler.store.scratch import Scratch
from crawler.tools.export.paths import CHANGES, CONTENTS, Paths
from crawler.tools.export.rows import Keys, page_rows
from crawler.tools.export.selection import Selection
from crawler.tools.passages import Passages

SUFFIXES = {"markdown": ".md", "text": ".txt"}

_FRONT_MATTER = ("url", "title", "language", "page_type", "fetched_at")
_FROM_METADATA = ("description", "authors", "published", "modified")
# Our Markdown escapes each bracket and backtick that is text, so only code has to be passed over.
_LINK = re.compile(r"\\.|(`++)(?:[^`]++|(?!\1(?!`))`++)*+\1|(?<=\]\()(?P<url>(?:https?|file)://[^\s)]+)", re.S)
# JSON is YAML, but for these.
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_DESCRIPTION_LENGTH = 200


class _Entry(NamedTuple):
    """A page's line in ``llms.txt``."""

    section: str
    path: str
    title: str
    description: str | None


def write_files(selection: Selection, passages: Passages, form: str, keys: Sequence[str], folder: Path) -> int:
    """Count the files. With ``since``, only those that changed are written, and a list says what to delete."""
    paths, slim, count = Paths(selection.ledger, SUFFIXES[form]), Keys(keys), 0
    entries = Scratch[_Entry]()
    for record in selection.pages():
        for key in "url", "text", *["blocks"] * (form == "markdown" and "markdown" not in record):
            selection.require(record, key, f"--as {form}")
        path, description = paths.choose(record["url"]), (record.get("metadata") or {}).get("description")
        entry = _Entry("/".join(path.split("/")[:-1][:2]), path, record.get("title") or record["url"], description)
        entries.add(f"{entry.section}\n{path}", entry)
    with (folder / CHANGES).open("xb") as changes:
        for record in page_rows(selection):
            path, count = paths.path(record["url"]), count + 1
            if change := record.get("change") if selection.since is not None else None:
                changes.write(to_line({"url": record["url"], "path": path, "change": change}))
            if change != "delete":
                body = record["text"] if form == "text" else _relinked(_markdown(record, passages), path, paths)
                front = _front_matter(slim.slim(record) if keys else _usual_facts(record))
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(f"{front}\n{body}\n".encode())
    slim.check()
    if selection.since is None:
        (folder / CHANGES).unlink()
    with (folder / CONTENTS).open("x", encoding="utf-8") as contents:
        contents.writelines(_contents(entries, selection.out.resolve().name))
    return count


def _markdown(record: Record, passages: Passages) -> str:
    if "markdown" in record:
        return str(record["markdown"] or "")
    return to_markdown(passages.read(record)[0].view(ReaderView).outline(record.get("title")))


def _relinked(markdown: str, own: str, paths: Paths) -> str:
    def relative(match: re.Match[str]) -> str:
        if not match["url"] or not (target := paths.target(match["url"].replace("&amp;", "&"))):
            return match[0]
        fragment = "" if route_of(match["url"]) else "".join(match["url"].partition("#")[1:])
        return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{own}"))) + fragment

    return _LINK.sub(relative, markdown)


def _usual_facts(record: Record) -> Record:
    facts = {key: record.get(key) for key in _FRONT_MATTER}
    facts |= {key: (record.get("metadata") or {}).get(key) for key in _FROM_METADATA}
    facts["licence"] = (record.get("rights") or {}).get("licence")
    return {key: value for key, value in facts.items() if value}


def _front_matter(facts: Record) -> str:
    lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in facts.items())
    return "---\n" + _NOT_IN_YAML.sub(lambda char: f"\\u{ord(char[0]):04x}", lines) + "---\n"


def _contents(entries: Scratch[_Entry], folder_name: str) -> Iterator[str]:
    """A single site goes by the title and the description of its topmost page."""
    hosts = Counter(key.partition("\n")[2].partition("/")[0] for key in entries)
    title, description = folder_name, None
    if len(hosts) == 1:
        top = min(entries, key=lambda key: (key.partition("\n")[2].count("/"), "/index." not in key.lower()))
        *_, title, description = entries.get(top)[0]
    yield f"# {_line(title)}\n\n> {_line(description or f'Pages in this folder: {hosts.total():,}')}\n"
    for section, rows in groupby((entry for _, entry in entries.sorted()), itemgetter(0)):
        yield f"\n## {_line(section)}\n\n"
        for _, path, title, description in rows:
            note = f": {_line(description[:_DESCRIPTION_LENGTH])}" if description else ""
            yield f"- [{_line(title)}]({quote(path)}){note}\n"


def _line(text: str) -> str:
    return escape(" ".join(text.split()))
