"""Orders the URLs of one text: the newest version of a manual first, and then the shorter."""

import re

# A folder such as "2.10", "v3", "mill-1.x" or "2.0rc1". A bare number is a version only if it is no month and no page.
_VERSION = re.compile(
    r"""(?: [/=] (?:[a-z]+[-_])? (?=v\d|\d+\.[\dx]) v? | (?<!\d{4}) (?<!/page) / (?=\d\d?/) )
    (?P<numbers> \d{1,4} (?:[._] (?:\d{1,4}|x)){0,3} ) (?P<early> [-.]? (?:a|b|rc|alpha|beta|dev|pre) [-.]? \d* )?
    (?=[/&\#]|$)""",
    re.X | re.I,
)
_UNRELEASED = re.compile(r"/(?:dev|devel|next|nightly|master|main)/")
_HOST = re.compile(r"[^/]*(?://[^/]*)?")
_TOP = 9999

#: An age that sorts as text, the length, whether it is not HTTPS, and the URL.
Preference = tuple[str, int, bool, str]


def preference(url: str) -> Preference:
    """The least is the best. No order of arrival counts."""
    scheme, _, rest = url.partition(":")
    return _age(_HOST.sub("", url, 1)), len(rest), scheme != "https", url


def _age(path: str) -> str:
    """A URL with no version, such as ``/stable/`` or ``/docs/``, is the current one. Work in progress comes last."""
    if not (version := _VERSION.search(path)):
        return "2" if _UNRELEASED.search(path) else "0"
    numbers = [_TOP if part in "xX" else int(part) for part in re.split("[._]", version["numbers"])]
    return "1" + "".join(f"{_TOP - number:04}" for number in [*numbers, 0, 0, 0][:4]) + "1" * bool(version["early"])
