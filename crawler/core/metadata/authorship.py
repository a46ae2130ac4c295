"""Chooses between the authors that a page declares and those that it shows."""

import re
from functools import cache, cached_property
from importlib import resources

import numpy as np

from crawler.core.arrays import sigmoid
from crawler.core.content.selection import Selection
from crawler.core.declared.annotated import PUBLISHERS, annotated
from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.declared.schema import as_text
from crawler.core.declared.site_name import letters
from crawler.core.dom.document import Document
from crawler.core.forest import Forest
from crawler.core.lexicon import terms
from crawler.core.metadata.candidates import Candidates
from crawler.core.metadata.shown import ShownMetadata
from crawler.core.values.authors import declared_names, may_be_person
from crawler.core.values.locale import host_name
from crawler.core.values.owners import owner_names

# The trees overrule the order of trust only for names that have this chance of being the authors.
_LIKELY = 0.2

_RELEASE = re.compile(r" v?\d| [-(]")
_WORD = re.compile(r"\w+")


class Authorship:
    """Sources are taken in their order of trust. In an article, trees then weigh that choice against other names."""

    def __init__(
        self,
        document: Document,
        selection: Selection,
        declared: DeclaredMetadata,
        shown: ShownMetadata,
        url: str | None,
    ) -> None:
        self._document, self._selection, self._declared, self._shown = document, selection, declared, shown
        self.values = [names for names in map(declared_names, declared.values("authors")) if names]
        own = publisher_of(declared, document), declared.tags.first("og:site_name")
        self._own = {*map(letters, filter(None, own)), *owner_names([host_name(url)])}

    def authors(self) -> list[str]:
        names = self.trusted
        if self._is_open() and (candidates := self.candidates()).names:
            chances = sigmoid(_shipped().scores(candidates.features))
            best = candidates.names[chances.argmax()]
            # A byline may shorten the given names.
            if chances.max() >= _LIKELY and not (names in self.values and _family_names(best) == _family_names(names)):
                names = best
        # The program that made a page may name itself as the author, where nobody has filled that in.
        programs = {letters(_RELEASE.split(value)[0]) for value in self._declared.tags.all("generator")}
        return [name for name in names if letters(name) not in programs]

    def candidates(self, *, is_declared: bool = True) -> Candidates:
        """To learn more about bylines, training also takes each page as if it declared nothing."""
        values, trusted = (self.values, self.trusted) if is_declared else ([], self._shown.authors)
        return Candidates(self._document, self._selection, self._shown.byline, values, trusted, self._own)

    def _is_open(self) -> bool:
        """Nothing is left to weigh if the byline, or its place on other pages, bears the choice out."""
        names = self.trusted
        if self._selection.page_type != "article" or not self._selection.kept:
            return False
        is_person = bool(names) and names in self.values and may_be_person(names[0])
        return not names or not (names == self._shown.placed_authors or (is_person and names == self._shown.authors))

    @cached_property
    def trusted(self) -> list[str]:
        """The site's own name, or the name of an account, is believed only if nothing names a person."""
        doubtful, tags = list[str](), self._declared.tags
        for names in self.values:
            if any(not self._is_own(name) and (" " in name or not name.isascii()) for name in names):
                return names
            if not doubtful or self._is_own(doubtful[0]):
                doubtful = names
        if shown := self._shown.authors:
            is_better = not doubtful or " " in shown[0] or (self._is_own(doubtful[0]) and shown[0][0] != "@")
            return shown if is_better else doubtful
        if not doubtful and tags.first("twitter:label1") in ("Written by", "Author"):
            return declared_names(tags.all("twitter:data1"))
        if not doubtful and tags.first("og:type") == "profile":
            return declared_names([" ".join(tags.all("profile:first_name", "profile:last_name"))])
        return doubtful

    def _is_own(self, name: str) -> bool:
        words = [word for word in _WORD.findall(name.lower()) if word not in terms("bylines", "collectives")]
        return not words or letters(name) in self._own or "".join(words) in self._own


def publisher_of(declared: DeclaredMetadata, document: Document) -> str | None:
    """IE Reading View also takes the publisher from an attribute of any element."""
    if publisher := declared.first("publisher"):
        return publisher
    named = next(iter(annotated(document, PUBLISHERS)), None)
    return None if named is None else as_text(named.get("publisher") or named.get("source_organization"))


def _family_names(names: list[str]) -> list[str]:
    return [name.split()[-1] for name in names]


@cache
def _shipped() -> Forest:
    with resources.files(__package__).joinpath("authors.npz").open("rb") as file, np.load(file) as arrays:
        return Forest(**arrays)
