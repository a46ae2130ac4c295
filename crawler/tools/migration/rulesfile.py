"""Writes the rules as TOML for a person to edit, and reads them back."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Annotated
from zlib import crc32

from msgspec import Meta, Struct

from crawler.core.dom.selectors import to_xpath
from crawler.core.errors import SitemillError, within
from crawler.core.textfile import read_text
from crawler.core.validation import Strings, Table, Trimmed, read_toml, validate
from crawler.tools.migration.derivation import Selectors
from crawler.tools.migration.discovery import Grouping
from crawler.tools.migration.frames.frame import Level
from crawler.tools.migration.rules import DEFAULT_RESCUE, Group, Rules
from crawler.tools.migration.templates import SHIPPED

VERSION = 1
NAME = "layouts.toml"
#: Where derived rules go once a person has edited the first file.
SECOND_NAME = "layouts.new.toml"

_SEAL = re.compile(r"# Written by (?:sitemill|scrapy) layouts \((\w{8})\)\..*\n")
_GUIDE = f"""\
# Try an XPath with: sitemill shell URL, then response.xpath(...). That tree has no implied <tbody>.
#
# frame     what surrounds the content, from <body> inwards; the part in brackets leads to the next line
# title     its first match is the title
# content   all matches, in the page's order, are the content
# drop      matches are left out of the content
# template  optional: {", ".join(SHIPPED)} or a file
version = {VERSION}
"""


class _File(Struct):
    version: int
    group: Annotated[Sequence[Table], Meta(description="tables that each start with [[group]]")] = ()
    templates: Annotated[dict[str, str], Meta(description='a table of lines such as "news/*" = "markdown"')] = {}
    rescue_below: Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")] = DEFAULT_RESCUE


class _Group(Struct):
    frame: Strings | None = None
    match: Trimmed | None = None
    title: Trimmed = Trimmed("")
    content: Strings = ()
    drop: Strings = ()
    template: Trimmed = Trimmed("")


def write_rules(out: Path, grouping: Grouping) -> Path:
    """Write the rules into the output folder, but never over a file that has been edited."""
    body = _GUIDE + "".join(f"{line}\n" for line in _lines(grouping))
    text = f"# Written by sitemill layouts ({crc32(body.encode()):08x}). Once edited, it is never overwritten.\n{body}"
    for path in (out / NAME, out / SECOND_NAME):
        if not path.exists() or _is_untouched(read_text(path)):
            try:
                path.write_text(text, "utf-8")
            except OSError as error:
                raise SitemillError(f"cannot write {path}: {error.strerror}") from None
            return path
    raise SitemillError(f"{out / NAME} and {out / SECOND_NAME} have both been edited: move one away")


def _is_untouched(text: str) -> bool:
    seal = _SEAL.match(text)
    return seal is not None and seal[1] == f"{crc32(text[seal.end() :].encode()):08x}"


def _lines(grouping: Grouping) -> Iterator[str]:
    for found in grouping.groups:
        group, selectors = found.group, found.group.selectors
        yield from ("", f"# {len(found.urls)} pages, such as {_quoted(found.examples[0])}", "[[group]]")
        yield f"name = {_quoted(group.name)}"
        yield from _list("frame", [str(level) for level in group.frame])
        yield f"title = {_quoted(selectors.title)}"
        yield from _list("content", selectors.content)
        yield from _list("drop", selectors.drop)


def _list(key: str, values: Collection[str]) -> list[str]:
    if len(values) < 2:
        return [f"{key} = [{''.join(map(_quoted, values))}]"]
    return [f"{key} = [", *(f"    {_quoted(value)}," for value in values), "]"]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def read_rules(path: Path) -> Rules:
    text = read_text(path)
    with within(str(path)):
        return _rules(read_toml(text), path.parent)


def _rules(table: Table, folder: Path) -> Rules:
    # A later version may have keys that this one does not know.
    if type(version := table.get("version")) is not int or version < 1:
        raise SitemillError(f"a rules file must start with version = {VERSION}")
    if version > VERSION:
        raise SitemillError(f"version {version} is newer than this Sitemill's version {VERSION}: upgrade Sitemill")
    file, groups = validate(_File, table), dict[str, Group]()
    for number, entry in enumerate(file.group, 1):
        name = str(entry.get("name") or number)
        with within(f"group {name!r}"):
            if name in groups:
                raise SitemillError("another group has this name")
            groups[name] = _group(name, validate(_Group, entry, ["name"]), folder)
    templates = {key: _template(name, folder) for key, name in file.templates.items()}
    return Rules(list(groups.values()), templates, file.rescue_below)


def _group(name: str, group: _Group, folder: Path) -> Group:
    if not group.content:
        raise SitemillError("it needs content")
    if not group.match and group.frame is None:
        raise SitemillError("it needs a frame, or a selector as match")
    try:
        for selector in (*group.content, *group.drop, *filter(None, (group.title, group.match))):
            to_xpath(selector)
        frame = tuple(map(Level.read, group.frame or ()))
    except ValueError as error:
        raise SitemillError(str(error)) from None
    selectors = Selectors(group.title, group.content, group.drop)
    return Group(name, frame, selectors, group.match or None, _template(group.template, folder) or None)


def _template(name: str, folder: Path) -> str:
    return name if not name or name.lower() in SHIPPED else str(folder / Path(name).expanduser())
