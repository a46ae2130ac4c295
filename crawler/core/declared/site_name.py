"""Takes the site's name off a title."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from crawler.core.declared.meta_tags import MetaTags
from crawler.core.lexicon.unspaced import CJK

# A site's name, with its motto, is seldom longer than this many words. A longer part is the page's own.
_NAME_WORDS = 5
# A shorter name is found inside unrelated words.
_DISTINCT_NAME = 4

_SEPARATOR = re.compile(rf"( (?:[-–—·•»«›>/~]|--|::|//|\*) | ?[|｜│] ?|(?<=[{CJK}])[_－](?=\w)| : (?=[^:]*$))")
_NOT_WORD = re.compile(r"[\W_]+")
_HOST = re.compile(r"//(?:www\d?\.)?([^/:?#]+)")


def letters(text: str) -> str:
    """Reduce text to what stays the same when it is set in capitals or with other punctuation."""
    return _NOT_WORD.sub("", text.casefold())


class SiteName:
    """The names that a site goes by: those it declares, its host, and what its pages' titles have in common."""

    def __init__(self, tags: MetaTags, title: str, sibling_titles: Sequence[str]) -> None:
        declared = tags.all("og:site_name", "application-name", "apple-mobile-web-app-title")
        names = {letters(part) for name in declared for part in (name, *title_parts(name))}
        if host := _HOST.search(tags.first("og:url") or ""):
            labels = host[1].split(".")
            names |= {letters(host[1]), letters(max(labels[:-1] or labels, key=len))}
        self._others = [other for other in sibling_titles if other and other != title]
        names |= _shared_names(tuple(self._others))
        if len(self._others) == 1:
            names |= {letters(part) for part in title_parts(self._others[0]) if part != title_parts(title)[0]}
        self._names = names - {""}

    def __contains__(self, text: str) -> bool:
        return letters(text) in self._names

    def remove_from(self, title: str) -> str:
        """Drop the site's name from either end. Where it is not known, a short last part is taken for it."""
        pieces = _SEPARATOR.split(self._without_prefix(title))
        whole = len(pieces)
        while len(pieces) > 1 and (not pieces[-1] or self._names_site(pieces[-1])):
            del pieces[-2:]
        while len(pieces) > 1 and (not pieces[0] or pieces[0] in self or self._leads_all(pieces[0])):
            del pieces[:2]
        if len(pieces) == whole > 1 and not self._others:
            last = len(pieces[-1].split())
            if last <= _NAME_WORDS and ("|" in pieces[-2] or last <= len("".join(pieces[:-2]).split())):
                del pieces[-2:]
        return "".join(pieces).strip() or title

    def remove_if_known(self, name: str) -> str:
        """Drop only what is known to be the site's name. The last part of a product's name may be its colour."""
        pieces = _SEPARATOR.split(name)
        while len(pieces) > 1 and pieces[-1] in self:
            del pieces[-2:]
        return "".join(pieces)

    def _names_site(self, part: str) -> bool:
        own = letters(part)
        if own in self._names or len(part.split()) > _NAME_WORDS:
            return own in self._names
        return any(min(len(name), len(own)) >= _DISTINCT_NAME and (name in own or own in name) for name in self._names)

    def _leads_all(self, part: str) -> bool:
        return bool(self._others) and all(other.startswith(part + " ") for other in self._others)

    def _without_prefix(self, title: str) -> str:
        """A colon is as often part of the title, so it parts only a known name from it."""
        name, colon, rest = title.partition(": ")
        return rest if colon and (name in self or self._leads_all(name + ":")) else title


# The pages of a layout have the same siblings.
@lru_cache(maxsize=256)
def _shared_names(titles: tuple[str, ...]) -> frozenset[str]:
    """One sibling may be the listing, or the next page, that is named as this page is. So it takes most of several."""
    parted = list(map(title_parts, titles))
    counts = Counter(part for parts in parted for part in (parts[0], *set(parts[1:] or parts)))
    return frozenset(letters(part) for part, count in counts.items() if 2 * count > len(titles) > 1)


def title_parts(title: str) -> list[str]:
    return _SEPARATOR.split(title)[::2]
