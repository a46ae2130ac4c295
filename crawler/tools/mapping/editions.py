"""Finds the folders that hold the same pages in several versions or languages, and which of them is the current one.

A name alone proves little: ``/it/`` may be a department, and ``/2/`` a listing's second page. So the folders must also
have pages of the same names, or their pages must say that they are in that language.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from crawler.core.lexicon import lexicon

Kind = Literal["versions", "languages"]

#: The name of an edition whose pages lie directly in the folder, beside the other editions' folders.
BARE = ""

_NAMES = lexicon("editions", __package__)
_LANGUAGE = re.compile(rf"({'|'.join(_NAMES['languages'].split())})(?:[-_](?:[a-z]{{2}}|han[st]|latn|cyrl|419))*", re.I)
_NUMBERED = re.compile(
    r"(?:(?:v|r|version|release)[-_.]?\d+(?:[._-](?:\d+|x))*|\d+(?:\.(?:\d+|x))+|[1-9]\d?)([-.]?[a-z]+\.?\d*)?", re.I
)
_PRERELEASE = re.compile(r"[-.]?(?:a|b|rc|alpha|beta|dev|pre|preview|snapshot)\.?\d*", re.I)
_INDEX = re.compile(r"(?:^|(?<=/))index\.\w+$")
# With fewer pages than this in each, numbered folders are release notes or the like.
_LEAST_PAGES = 3


@dataclass(frozen=True, slots=True)
class Editions:
    kind: Kind
    #: The folder that they lie in.
    folder: str
    #: How many pages each is known to have. Versions come the newest first.
    pages: dict[str, int]
    current: str

    def folder_of(self, name: str) -> str:
        return f"{self.folder}{name}/" if name else self.folder


@dataclass(frozen=True, slots=True)
class Signs:
    """What the site has said, besides its paths."""

    #: The path that was asked for, and the one that it led to.
    asked: str
    landed: str
    #: The language that a page, or a link to it, declares for each path.
    languages: Mapping[str, str]


def kind_of(name: str) -> Kind | None:
    """Tell what a folder's name looks like."""
    if _LANGUAGE.fullmatch(name):
        return "languages"
    numbered = _NUMBERED.fullmatch(name)
    is_numbered = numbered and (not numbered[1] or _PRERELEASE.fullmatch(numbered[1]))
    return "versions" if is_numbered or name.lower() in (*_NAMES["released"], *_NAMES["unreleased"]) else None


def find_editions(paths: Collection[str], signs: Signs, *, as_asked: bool = False) -> list[Editions]:
    """Give those on the way to the seed, or below it. With ``as_asked``, a version that it names is the current one."""
    return list(_within("/", {_INDEX.sub("", path)[1:] for path in paths}, signs, as_asked))


def _within(folder: str, paths: set[str], signs: Signs, as_asked: bool) -> Iterator[Editions]:
    """Nothing is sought in an edition that is not the current one, since it repeats that."""
    below = defaultdict[str, set[str]](set)
    for name, slash, rest in (path.partition("/") for path in paths):
        if slash:
            below[name].add(rest)
    kinds = {name: kind for name in below if (kind := kind_of(name))}
    bare = {path for path in paths if path.partition("/")[0] not in kinds}
    for kind in sorted(set(kinds.values())):
        named = {name: below[name] for name in kinds if kinds[name] == kind}
        if editions := _editions(kind, folder, named, bare, signs, as_asked):
            yield editions
            for name in editions.pages.keys() - {editions.current, BARE}:
                del below[name]
            if editions.current:
                yield from _within(editions.folder_of(editions.current), below[editions.current], signs, as_asked)
                return
    home = signs.asked[: signs.asked.rfind("/") + 1]
    for name in sorted(below):
        inner = f"{folder}{name}/"
        if len(below[name]) >= _LEAST_PAGES and (inner.startswith(home) or signs.landed.startswith(inner)):
            yield from _within(inner, below[name], signs, as_asked)


def _editions(
    kind: Kind, folder: str, named: dict[str, set[str]], bare: set[str], signs: Signs, as_asked: bool
) -> Editions | None:
    def name_in(path: str) -> str | None:
        name = path.removeprefix(folder).partition("/")[0]
        return name if path.startswith(folder) and name in named else None

    owners = defaultdict[str, list[str]](list)
    for name, paths in (*named.items(), (BARE, bare)):
        for path in filter(None, paths):
            owners[path].append(name)
    shared = dict.fromkeys([*named, BARE], 0)
    for name in (name for names in owners.values() if len(names) > 1 for name in names):
        shared[name] += 1
    # A licence or a contact page may stand beside the editions and in them too.
    largest = max(map(len, named.values()))
    has_bare = shared[BARE] >= min(_LEAST_PAGES, largest) and 4 * len(bare) >= largest and len(bare) >= _LEAST_PAGES
    own: str | None = name_in(signs.landed)
    if kind == "versions":
        # Small whole numbers also count a listing's pages, a year's months and a shop's products.
        is_sure = any(not name.isdigit() for name in named) or sum(n >= _LEAST_PAGES for n in shared.values()) > 1
        is_repeated = sum(map(bool, shared.values())) > 1
        names = sorted(named, key=_age, reverse=True) if is_sure and is_repeated else []
        released = [name for word in _NAMES["released"] for name in names if name.lower() == word]
        # Where the site itself leads a visitor is its word on the matter.
        choices = [own if as_asked or own != name_in(signs.asked) else None, *[BARE] * has_bare, *released]
        choices += sorted(names, key=_is_unreleased)
    else:
        said = {one for path, code in signs.languages.items() if (one := name_in(path)) and one[:2].lower() == code}
        proven = {name for name in named if name in said or shared[name] >= min(2, len(named[name]))}
        names = sorted(named if len(proven) > 1 else proven)
        spoken = [name for name in names if name[:2].lower() == signs.languages.get(signs.landed)]
        has_bare = has_bare or (not own and not spoken and len(bare) > max(len(names), _LEAST_PAGES))
        english = [name for name in names if name.lower().startswith("en")]
        choices = [own, *[BARE] * has_bare, *spoken, *english, *sorted(names, key=lambda name: -len(named[name]))]
    pages = ({BARE: len(bare)} if has_bare else {}) | {name: len(named[name]) for name in names}
    if len(pages) < 2 or max(pages.values()) < _LEAST_PAGES:
        return None
    return Editions(kind, folder, pages, next(name for name in choices if name is not None and name in pages))


def _age(name: str) -> tuple[bool, list[int], bool, str]:
    numbered = _NUMBERED.fullmatch(name)
    numbers = re.findall(r"\d+", name.removesuffix(numbered[1] or "")) if numbered else []
    return not numbered, [int(number[:18]) for number in numbers], not _is_unreleased(name), name


def _is_unreleased(name: str) -> bool:
    return bool(numbered[1]) if (numbered := _NUMBERED.fullmatch(name)) else name.lower() in _NAMES["unreleased"]
