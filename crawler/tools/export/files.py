"""Writes a Markdown or text file for each page, and an ``llms.txt`` that lists them."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
from crawler.tools.export.forms import Form, Row
from crawler.tools.export.keys import Keys
from crawler.tools.export.paths import CHANGES, CONTENTS, Paths
from crawler.tools.export.request import Request
from crawler.tools.export.selection import Selection
from crawler.tools.passages import Passages

_SUFFIXES = {"markdown": ".md", "text": ".txt"}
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


class Files(Form):
    """A row is a file. ``--keys`` chooses its front matter."""

    keys, identity, deletion, takes_keys = ("url", "path", "content"), ("path",), ("url", "path"), False

    def __init__(self, selection: Selection, request: Request) -> None:
        super().__init__(selection, request)
        self._paths, self._passages = Paths(selection.ledger, _SUFFIXES[request.form]), Passages(selection.out)
        self._keys, self._entries = Keys(request.keys), Scratch[_Entry]()
        for record in selection.pages():
            self.require(record, "url", "text", *["blocks"] * (request.form == "markdown" and "markdown" not in record))
            self._keys.slim(record)
            path, description = self._paths.choose(record["url"]), (record.get("metadata") or {}).get("description")
            entry = _Entry("/".join(path.split("/")[:-1][:2]), path, record.get("title") or record["url"], description)
            self._entries.add(f"{entry.section}\n{path}", entry)
        self._keys.check()

    def rows(self, record: Record) -> Iterator[Row]:
        path, is_text = self._paths.path(record["url"]), self.request.form == "text"
        body = record["text"] if is_text else _relinked(_markdown(record, self._passages), path, self._paths)
        front = _front_matter(self._keys.slim(record) if self.request.keys else _usual_facts(record))
        yield {"url": record["url"], "path": path, "content": f"{front}\n{body}\n"}

    def basis(self, record: Record) -> None:
        """A link is relative only while its target is in the export."""

    def notices(self) -> Iterable[str]:
        return self._passages.notices("their links and pictures are missing")

    def write(self, rows: Iterable[Row], folder: Path) -> None:
        """Among changes, a list says what to delete."""
        with (folder / CHANGES).open("xb") as changes:
            for row in rows:
                if (content := row.pop("content", None)) is not None:
                    (folder / row["path"]).parent.mkdir(parents=True, exist_ok=True)
                    (folder / row["path"]).write_bytes(content.encode())
                changes.write(to_line(row))
        if not self.request.gives_changes:
            (folder / CHANGES).unlink()
        with (folder / CONTENTS).open("x", encoding="utf-8") as contents:
            contents.writelines(_contents(self._entries, self.selection.out.resolve().name))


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
