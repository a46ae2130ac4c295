"""Sums a survey up: its folders, its versions and languages, and the crawl that would take only the current ones."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from crawler.core.urls.keys import Address
from crawler.crawl.frontier.scope import Folders, Patterns, folder_of, join_patterns
from crawler.tools.mapping.editions import Editions, Signs, find_editions, kind_of
from crawler.tools.mapping.survey import Survey, path_of

# The largest folders are opened until there are about so many rows, and of each so many inner ones are shown.
_ROWS, _INNER = 25, 12
# A pattern is sought anywhere in a URL. This ties it to the start of the path.
_ROOT = "//[^/]+"


@dataclass(frozen=True, slots=True)
class _Folder:
    path: str
    links: list[Address]

    def inner(self) -> list["_Folder"]:
        """A folder of one page is that page. One that holds only another is shown with it."""
        groups = defaultdict[str, list[Address]](list)
        for link in self.links:
            name, slash, _ = path_of(link)[len(self.path) :].partition("/")
            if slash:
                groups[name].append(link)
        found = [_Folder(f"{self.path}{name}/", links) for name, links in groups.items() if len(links) > 1]
        if len(found) == 1 and len(found[0].links) == len(self.links):
            return found[0].inner() or found
        return sorted(found, key=lambda folder: (-len(folder.links), folder.path))


def outline(survey: Survey) -> dict[str, Any]:
    """Give what ``map --json`` writes for a site."""
    links = sorted(survey.pages.values(), key=lambda link: (len(link.key), link.key))
    paths, signs = (
        {path_of(link) for link in links},
        Signs(path_of(survey.seed), path_of(survey.landed), survey.languages),
    )
    editions = find_editions(paths, signs)
    parameters = dict(_language_parameters(links))
    choices = editions, find_editions(paths, signs, as_asked=True)
    crawls = [_crawl(survey, links, one, parameters) for one in choices]
    folder = Folders([survey.landed])
    if not editions and 1 < (inside := sum(folder.holds(link.url) for link in links)) < len(links):
        name = folder_of(survey.landed).removeprefix(survey.landed.host)
        crawls.append({"takes": name, "pages": inside, "command": f"{crawls[0]['command']} --scope path"})
    return {
        "site": survey.landed.host,
        "url": survey.landed.url,
        "pages": len(links),
        "documents": survey.documents,
        "forbidden": survey.forbidden,
        "read": {"pages": len(survey.read), "sitemaps": survey.sitemaps_read},
        "unread_sitemaps": survey.sitemaps_unread,
        "folders": list(_folders(links, editions)),
        "editions": [{"kind": e.kind, "folder": e.folder, "pages": e.pages, "current": e.current} for e in editions],
        "language_parameters": parameters,
        "crawls": list({crawl["command"]: crawl for crawl in crawls}.values()),
    }


def _folders(links: list[Address], editions: list[Editions]) -> Iterator[dict[str, Any]]:
    closed = {one.folder_of(name) for one in editions for name in one.pages if name and name != one.current}
    shown, waiting, more = [root := _Folder("/", links)], [root], dict[str, int]()
    while waiting and len(shown) < _ROWS:
        waiting.sort(key=lambda folder: len(folder.links))
        inner = (folder := waiting.pop()).inner()
        more[folder.path] = max(len(inner) - _INNER, 0)
        inner = sorted(inner, key=lambda one: one.path in closed)[:_INNER]
        shown += inner
        waiting += [one for one in inner if one.path not in closed]
    for folder in sorted(shown, key=lambda folder: folder.path.split("/")):
        # The shortest URL is the folder's own, which says nothing new.
        example = folder.links[len(folder.links) // 2].url
        yield {"folder": folder.path, "pages": len(folder.links), "example": example, "more": more.get(folder.path, 0)}


def _language_parameters(links: list[Address]) -> Iterator[tuple[str, list[str]]]:
    """Yield each parameter that only ever names languages, as in ``?hl=fr``."""
    values = defaultdict[str, set[str]](set)
    for name, value in (pair for link in links for pair in parse_qsl(link.url.partition("?")[2])):
        values[name].add(value)
    for name, seen in sorted(values.items()):
        if len(seen) > 1 and re.fullmatch(r"[\w-]+", name) and all(kind_of(value) == "languages" for value in seen):
            yield name, sorted(seen)


def _crawl(
    survey: Survey, links: list[Address], editions: list[Editions], parameters: dict[str, list[str]]
) -> dict[str, Any]:
    """An edition with a folder of its own is included, which also keeps out those that the survey has not met."""
    wanted = {one.folder_of(one.current) for one in editions}
    # A seed may name a part of the current edition.
    home = path_of(survey.seed)[: path_of(survey.seed).rfind("/") + 1]
    others = (one.folder_of(name) for one in editions for name in one.pages if name and name != one.current)
    if editions and path_of(survey.landed).startswith(home) and not home.startswith(tuple(others)):
        wanted.add(home)
    folders = sorted(one for one in wanted if not any(other.startswith(one) for other in wanted - {one}))
    include = [f"{_ROOT}{_escaped(folder)}" for folder in folders if folder != "/"]
    exclude = [
        f"{_ROOT}{_escaped(one.folder)}({'|'.join(_escaped(name) for name in one.pages if name)})(/|$)"
        for one in editions
        if not one.current
    ]
    own = dict(parse_qsl(survey.landed.url.partition("?")[2]))
    exclude += [f"[?&]{name}=" + (f"(?!{_escaped(own[name])}(&|$))" if name in own else "") for name in parameters]
    patterns = Patterns.read(include, exclude)
    # A page that was read is known to be there, and so makes the better seed.
    taken = sorted((link for link in links if patterns.admits(link.url)), key=lambda link: link.key not in survey.read)
    seeds = [survey.landed] if patterns.admits(survey.landed.url) or not taken else []
    # No link need lead from one wanted folder to the next.
    for folder in folders:
        if not any(path_of(seed).startswith(folder) for seed in seeds):
            seeds += [link for link in taken if path_of(link).startswith(folder)][:1]
    options = [(name, join_patterns(value)) for name, value in (("include", include), ("exclude", exclude)) if value]
    words = [*(shlex.quote(seed.url) for seed in seeds or taken[:1]), *(f"--{n} {shlex.quote(v)}" for n, v in options)]
    names = [one.current or f"the current {one.kind[:-1]}" for one in editions]
    subject = " and ".join(names or ["one language"] * bool(parameters))
    return {"takes": subject or None, "pages": len(taken), "command": " ".join(["sitemill crawl", *words])}


def _escaped(text: str) -> str:
    return re.escape(text).replace(r"\-", "-")
