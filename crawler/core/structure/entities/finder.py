"""Finds a page's entities. The order of the evidence reads here: the firmest has the first claim on a piece of text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon.name_words import word
from crawler.core.structure.entities import markup
from crawler.core.structure.entities.addresses import find_addresses
from crawler.core.structure.entities.custom import EntityPatterns, WordLists
from crawler.core.structure.entities.dates import find_dates
from crawler.core.structure.entities.emails import find_emails
from crawler.core.structure.entities.entity import Entity, Findings, in_order
from crawler.core.structure.entities.names.phrases import capitalised, find_phrases
from crawler.core.structure.entities.names.tagger import tagger
from crawler.core.structure.entities.owner import find_owner
from crawler.core.structure.entities.phones import find_phones
from crawler.core.structure.entities.prices import find_prices
from crawler.core.structure.entities.values import ValueReader
from crawler.core.values.locale import Locale, host_name
from crawler.core.values.owners import owner_names


@dataclass(frozen=True, slots=True)
class EntityFinder:
    words: WordLists = field(default_factory=lambda: WordLists({}))
    patterns: EntityPatterns = field(default_factory=lambda: EntityPatterns({}))
    #: The type that each of a user's class tokens means.
    classes: Mapping[str, str] = field(default_factory=dict)
    model: Path | None = None

    def find(self, visible: VisibleText, url: str | None, locale: Locale) -> list[Entity]:
        """List the entities in the order of the page. Only an address overlaps others, as it holds its town."""
        text, reader = visible.text, ValueReader(visible.text, locale)
        found, addresses = Findings(len(text)), Findings(len(text))

        def add(entities: Iterable[Entity]) -> None:
            for entity in entities:
                (addresses if entity.type == "address" else found).add((entity,))

        if self.classes:
            add(markup.classed(visible, reader, self.classes, strict=False))
        add(self.patterns.find(text))
        links = list(markup.linked(visible, reader))
        add(link for link in links if not text[link.start : link.end].istitle())
        add(markup.declared(visible, reader))
        add(emails := list(find_emails(text)))
        add(self.words.find(text))
        add(find_prices(text, locale, visible.borders))
        add(find_dates(text, locale))
        add(find_phones(text, locale))
        add(find_addresses(text))
        add(markup.classed(visible, reader, markup.usual_classes(), strict=True))
        places, owners = capitalised(visible), owners_of(url, emails)
        names = list(tagger(self.model).names(list(find_phrases(visible, places, owners))))
        own = list(find_owner(visible, owners))
        # Where the model has read a longer name, such as a subsidiary's, that stands.
        spans = {(other.start, other.end) for other in own}
        longer = [name for name in names if any(_exceeds(name, *span) for span in spans)]
        found.add([*longer, *own, *names])
        found.add(_repeats(names, places))
        # A link that shows a name is two entities: the person, and the address that it leads to.
        named = [link for link in links if text[link.start : link.end].istitle()]
        return in_order([*addresses.entities, *found.entities, *named])


def _exceeds(name: Entity, start: int, end: int) -> bool:
    return name.start <= start and end <= name.end and name.end - name.start > end - start


def owners_of(url: str | None, emails: Iterable[Entity]) -> tuple[str, ...]:
    domains = [str(email.value).rpartition("@")[2] for email in emails]
    return tuple(dict.fromkeys(owner_names([host_name(url)]) + owner_names(domains)))


def _repeats(names: Sequence[Entity], places: dict[str, list[int]]) -> Iterator[Entity]:
    """A name is the same name wherever else the page has it, and so is a person's first or last name alone."""
    people = [(str(name.value).split(), name) for name in names if name.type == "person"]
    known = {p: name for parts, name in people for p in parts[:1] + parts[-1:] if word(p).sort in ("given", "family")}
    written = {start: run for run, starts in places.items() for start in starts}
    known |= {run: name for name in names if len(run := written.get(name.start, "")) == name.end - name.start}
    for run, name in known.items():
        for start in places.get(run, ()):
            yield Entity(name.type, start, start + len(run), name.value, "repeat")
