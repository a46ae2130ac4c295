"""Reads seeds from an argument or a file, as people write and save them."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from crawler.core.errors import SitemillError
from crawler.core.textfile import read_text
from crawler.core.urls.keys import Address, address
from crawler.core.urls.routes import with_route
from crawler.crawl.frontier.privacy import has_private_name, hostname

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
_WRAPPING = " \t\xa0\u200b\"'“”‘’„<>"
_COMMENT = re.compile(r"(?:^|\s)#.*")
# A comma may also be part of a URL. It parts two seeds only where another one follows.
_SEPARATOR = re.compile(
    r"""\s+|,(?=[\s,]|$|["']?(?:[a-z]+://|localhost\b|\[|[^\s,/?=&]+\.(?!(?:s?html?|php|aspx?|jsp|xml)\b)[^\W\d_]{2,}"""
    r"""(?:[/:,\s"']|$)|\d+\.\d+\.\d+\.\d+))""",
    re.I,
)
_URL_COLUMN = re.compile(
    r"(?:.*[ _-])?(?:url|uri|link|seed|domain|host|hostname|site|website|homepage|address)s?", re.I
)
_FILE_SUFFIXES = (".txt", ".csv", ".tsv", ".list", ".lst", ".seeds", ".urls", ".xlsx", ".json", ".toml")
_MAX_TITLE_ROWS = 10
# All that may be a name and a password, in a seed that cannot be read, even if its end has been cut off.
_CREDENTIALS = re.compile(r"(?<=://).*@|^(?!.*://).*@|(?<=\w:)(?!//|\d+(?:/|$)).+")
# Up to the "@", what follows a name and its colon may be a password, though a space or a comma has parted it.
_LOGIN = re.compile(r"(?<![^\s/,])[^\s/,:]+:(?!//)(?:(?!://).){0,200}@(\S*)")


@dataclass(frozen=True, slots=True)
class Seed:
    address: Address
    #: Whether HTTPS is only a guess, since no scheme was given.
    guessed: bool = False
    credentials: tuple[str, str] | None = field(default=None, repr=False)
    #: The seed as it was written, credentials included.
    text: str = field(default="", repr=False, compare=False)


def read_seeds(
    seeds: str | os.PathLike[str] | Iterable[str] | None, folder: Path = Path(), *, routes: bool = False
) -> list[Seed]:
    """Read a list of seeds, or the file that it names. With ``routes``, ``#/guide`` is part of a seed."""
    text = os.fspath(seeds).strip() if isinstance(seeds, str | os.PathLike) else " ".join(seeds or ())
    if not text:
        raise SitemillError("no seeds: give -a seeds=URL[,URL…] or -a seeds=FILE")
    path = folder / os.path.expanduser(text.strip(_WRAPPING))  # noqa: PTH111 - Path raises for an unknown user
    if "://" not in text and len(text) < 1024 and os.path.exists(path) and not path.is_dir():  # noqa: PTH110
        found = list(_read_file(path))
        if not found:
            raise SitemillError(f"{path} has no seeds")
    elif "://" not in text and (text.startswith(("/", ".", "~")) or _names_file(text.lower())):
        raise SitemillError(f"there is no seed file {path}")
    else:
        found = list(_read_list(text))
    if routes:
        found = [replace(seed, address=with_route(seed.address, seed.text)) for seed in found]
    return list({seed.address.key: seed for seed in found}.values())


def _read_list(text: str) -> Iterator[Seed]:
    end = 0
    for part in _SEPARATOR.split(text):
        end = (start := text.index(part, end)) + len(part)
        try:
            yield from [read_seed(part)] if part.strip(_WRAPPING + ",") else []
        except SitemillError:
            if login := next((one for one in _LOGIN.finditer(text) if one.start() < end and start < one.end()), None):
                raise _unreadable(f"the seed for {login[1]!r} is not a URL", login[0]) from None
            raise


def _unreadable(message: str, text: str) -> SitemillError:
    advice = "; in a password, write a space as %20, a comma as %2C, / as %2F, ? as %3F and # as %23"
    return SitemillError(message + advice * bool(_LOGIN.search(text)))


def _names_file(text: str) -> bool:
    """``lists/seeds.txt`` does, and ``example.org/sitemap.txt`` does not."""
    first, slash, _ = text.partition("/")
    return text.endswith(_FILE_SUFFIXES) and not (slash and ("." in first or ":" in first))


def read_seed(text: str) -> Seed:
    text = text.strip(_WRAPPING).rstrip(",;").strip(_WRAPPING)
    bare = not _SCHEME.match(text)
    link = address(f"https://{text.removeprefix('//')}" if bare else text)
    shown = _CREDENTIALS.sub("", text)
    if link is None and not bare and not text.lower().startswith(("http://", "https://")):
        raise SitemillError(f"the seed {shown!r} is not an http or https URL")
    # One word is more likely a mistake than the name of a machine, and "me@example.org" is not a site.
    one_word = bare and link and not re.search(r"[.:]|^localhost$", link.host)
    if link is None or one_word or (bare and re.match(r"[^:/]*@|mailto:|https?:", text, re.I)):
        raise _unreadable(f"the seed {shown!r} is not a URL or a domain", text)
    parts = urlsplit(f"//{text.removeprefix('//')}" if bare else text)
    credentials = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    numeric = not hostname(link.host)[-1].isalpha()
    if bare and parts.port != 443 and (parts.port or numeric or has_private_name(link.host)):
        return Seed(address(f"http://{text.removeprefix('//')}") or link, False, credentials, text)
    # A password is never sent over HTTP on a guess.
    return Seed(link, bare and not credentials and not parts.port, credentials, text)


def _read_file(path: Path) -> Iterator[Seed]:
    lines = read_text(path).split("\n")
    if (cells := _table(lines)) == []:
        raise SitemillError(f"{path} has a header, but no seeds below it")
    for number, cell in cells or _plain(lines):
        try:
            yield read_seed(cell)
        except SitemillError as error:
            raise SitemillError(f"{path}, line {number}: {error}") from None


def _plain(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        line = _COMMENT.sub("", line.strip(_WRAPPING)).strip(_WRAPPING + ",;")
        parts = [part for part in _SEPARATOR.split(line) if part.strip(_WRAPPING + ",")]
        # A line is several seeds, or one with a space in its path, or a row of a table that has no header.
        if not all(map(_is_seed, parts)) or (re.search(r"[,;]", line) and not _is_seed(line) and len(parts) == 1):
            cells = [cell for cell in re.split("\t" if "\t" in line else "[,;]", line) if _is_seed(cell)]
            parts = [cell for cell in cells if "://" in cell] or cells[:1] or [line]
        yield from ((number, part) for part in parts)


def _table(lines: list[str]) -> list[tuple[int, str]] | None:
    """Give the cells of the URL column, if the file is a table with a header."""
    numbered = [(n, line) for n, line in enumerate(lines, 1) if line.strip() and not line.lstrip().startswith("#")]
    # Excel's hint of the delimiter.
    numbered = [(n, line) for n, line in numbered if not re.fullmatch(r'"?sep=."?', line.strip(), re.I)]
    if not (numbered := numbered[_header_position([line for _, line in numbered[:_MAX_TITLE_ROWS]]) :]):
        return None
    delimiter = max(",;\t|", key=numbered[0][1].count)
    reader = csv.reader((f"{line}\n" for _, line in numbered), delimiter=delimiter, skipinitialspace=True)
    try:
        names = [name.strip(_WRAPPING) for name in next(reader)]
        rows = [(numbered[reader.line_num - 1][0], row) for row in reader if any(map(str.strip, row))]
    except csv.Error:
        return None
    named = [column for column, name in enumerate(names) if _URL_COLUMN.fullmatch(name)]
    if any(map(_is_seed, names)) or (len(names) == 1 and not named):
        return None

    def cells(column: int) -> list[tuple[int, str]]:
        last = column == len(names) - 1
        found = ((n, delimiter.join(row[column:] if last else row[column : column + 1])) for n, row in rows)
        return [(n, cell) for n, cell in found if cell.strip(_WRAPPING + delimiter)]

    def likeness(column: int) -> int:
        return sum(_is_seed(cell) * (1 + ("://" in cell)) for _, cell in cells(column)[:100])

    return cells(max(named or range(len(names)), key=likeness)) or ([] if named or not rows else None)


def _header_position(lines: list[str]) -> int:
    """Find the last line that names a URL column before the first seed. A sheet may have a title above it."""
    found = 0
    for position, line in enumerate(lines):
        cells = [cell.strip(_WRAPPING) for cell in re.split(r"[,;\t|]", line)]
        if any(map(_is_seed, cells)):
            break
        if any(map(_URL_COLUMN.fullmatch, cells)):
            found = position
    return found


def _is_seed(text: str) -> bool:
    try:
        host = read_seed(text).address.host
    except SitemillError:
        return False
    # "3.5" and "12:30" are cells of another kind.
    return "://" in text or bool(re.search(r"[a-z]|^(\d+\.){3}\d", host))
