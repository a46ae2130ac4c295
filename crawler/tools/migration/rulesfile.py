"""Writes the rules as TOML for a person to edit, and reads them back."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from crawler.core.errors import SitemillError
from crawler.core.extract.layout.frame import Level
from crawler.core.extract.selectors import to_xpath
from crawler.core.profiles.reading import unknown
from crawler.core.textfile import read_text
from crawler.tools.layouts.derivation import Selectors
from crawler.tools.migration.discovery import SiteLayouts
from crawler.tools.migration.rules import DEFAULT_RESCUE, Group, Rules
from crawler.tools.migration.templates import SHIPPED

VERSION = 1
NAME = "layouts.toml"
#: Where derived rules go once a person has edited the first file.
SECOND_NAME = "layouts.new.toml"

_SEAL = re.compile(r"# Written by scrapy layouts \((\w{8})\)\..*\n")
_GUIDE = f"""\
# Try an XPath with: scrapy shell URL, then response.xpath(...). That tree has no implied <tbody>.
#
# frame     what surrounds the content, from <body> inwards; the part in brackets leads to the next line
# title     its first match is the title
# content   all matches, in the page's order, are the content
# drop      matches are left out of the content
# template  optional: {", ".join(SHIPPED)} or a file
version = {VERSION}
"""


def write_rules(out: Path, layouts: SiteLayouts) -> Path:
    """Write the rules into the output folder, but never over a file that has been edited."""
    body = _GUIDE + "".join(f"{line}\n" for line in _lines(layouts))
    text = f"# Written by scrapy layouts ({crc32(body.encode()):08x}). Once edited, it is never overwritten.\n{body}"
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


def _lines(layouts: SiteLayouts) -> Iterator[str]:
    for found in layouts.groups:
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
    try:
        return _rules(tomllib.loads(text), path.parent)
    except (ValueError, SitemillError) as error:
        raise SitemillError(f"{path}: {error}") from None


def _rules(table: dict[str, Any], folder: Path) -> Rules:
    if type(version := table.get("version")) is not int or version < 1:
        raise ValueError(f"a rules file must start with version = {VERSION}")
    if version > VERSION:
        raise ValueError(f"version {version} is newer than this Sitemill's version {VERSION}: upgrade Sitemill")
    _check_keys(table, ("version", "group", "templates", "rescue_below"))
    tables, templates = table.get("group", []), table.get("templates", {})
    if not isinstance(tables, list) or not all(isinstance(group, dict) for group in tables):
        raise ValueError("each group must start with [[group]]")
    if not isinstance(templates, dict) or not all(isinstance(name, str) for name in templates.values()):
        raise ValueError('[templates] must have lines such as "news/*" = "markdown"')
    if type(rescue := table.get("rescue_below", DEFAULT_RESCUE)) not in (int, float) or not 0 <= rescue <= 1:
        raise ValueError(f"rescue_below must be a number from 0 to 1, not {rescue!r}")
    groups: dict[str, Group] = {}
    for number, entry in enumerate(tables, 1):
        name = str(entry.get("name") or number)
        try:
            if name in groups:
                raise ValueError("another group has this name")
            groups[name] = _group(name, entry, folder)
        except (ValueError, SitemillError) as error:
            raise ValueError(f"group {name!r}: {error}") from None
    return Rules(list(groups.values()), {key: _template(name, folder) for key, name in templates.items()}, rescue)


def _group(name: str, table: dict[str, Any], folder: Path) -> Group:
    _check_keys(table, ("name", "frame", "match", "title", "content", "drop", "template"))
    title, match, template = (_string(table, key) for key in ("title", "match", "template"))
    content, drop = _strings(table, "content"), _strings(table, "drop")
    if not content:
        raise ValueError("it needs content")
    if not match and "frame" not in table:
        raise ValueError("it needs a frame, or a selector as match")
    for selector in (*content, *drop, *filter(None, (title, match))):
        to_xpath(selector)
    frame = tuple(map(Level.read, _strings(table, "frame")))
    return Group(name, frame, Selectors(title, content, drop), match or None, _template(template, folder) or None)


def _check_keys(table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise unknown("key", key, known)


def _string(table: dict[str, Any], key: str) -> str:
    if not isinstance(value := table.get(key, ""), str):
        raise ValueError(f"{key} must be one string")
    return value.strip()


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    values = [value] if isinstance(value := table.get(key, []), str) else value
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{key} must be a list of strings")
    return tuple(values)


def _template(name: str, folder: Path) -> str:
    return name if not name or name.lower() in SHIPPED else str(folder / Path(name).expanduser())
