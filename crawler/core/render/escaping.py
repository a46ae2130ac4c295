"""Writes text so that a Markdown parser reads it as that text, and as nothing else."""

import re
from urllib.parse import quote

# Only what could take effect is escaped, so that "snake_case", "R&D" and "a < b" stay readable.
_SYNTAX = re.compile(
    r"""[\\`*\[\]~_<&$](?:
        (?<=[\\`*\[\]~])
      | (?<=_)(?:(?<![^\W_]_)|(?![^\W_]))
      | (?<=<)(?!\s)
      | (?<=&)(?=\#?\w*+(?:;|$))
      | (?<=\$)(?=\$|[^\s$][^$]*+(?<!\s)\$(?!\d))
    )""",
    re.X,
)
_LINE_START = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>+=|:-]))", re.M)
_UNSAFE_IN_URL = re.compile(r"""[\s<>()\\|`"\0-\x1f]""")
_REFERENCE = re.compile(r"&(?=#?\w+;)")
_BACKTICKS = re.compile(r"`+")


def escape(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text) if _SYNTAX.search(text) else text


def escape_line_starts(lines: str) -> str:
    """Keep lines from being read as headings, quotes, lists, rules or tables."""
    if "\n" not in lines and not _LINE_START.match(lines):
        return lines
    return _LINE_START.sub(r"\g<0>\\", lines)


def destination(url: str) -> str:
    url = _UNSAFE_IN_URL.sub(lambda match: quote(match[0]), url)
    return _REFERENCE.sub("&amp;", url) if ";" in url else url


def fence(code: str, least: int) -> str:
    """Give a run of backticks that is longer than any in ``code``."""
    return "`" * max(least, 1 + max(map(len, _BACKTICKS.findall(code)), default=0))


def code_span(code: str) -> str:
    code = code.replace("\n", " ")
    ticks, padding = fence(code, 1), " " if "`" in (code[:1], code[-1:]) else ""
    return f"{ticks}{padding}{code}{padding}{ticks}"
