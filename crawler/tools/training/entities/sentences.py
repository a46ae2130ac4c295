"""Writes training pages of running text. The labelled set is of business sites, and has little of it."""

import html
import random
import re
from collections.abc import Iterator

from crawler.core.lexicon import lexicon
from crawler.core.lexicon.vocabulary import KnownName, known_names, table
from crawler.core.page import Page
from crawler.tools.training.entities.pages import Row

_PAGES, _LINES = 60, 14
_SLOT = re.compile(r"\{(\w+)\}")
_LABELS = {"person": "PER", "org": "ORG", "city": "CITY"}


class _Writer:
    def __init__(self) -> None:
        self.random = random.Random(0)
        self.forms = lexicon("sentences", __package__)
        listed, ordinary = list(map(KnownName._make, known_names().values())), table("words")
        self.words = {
            "given": [name.title() for name, rank in table("given_names").items() if rank == "2"],
            "rare": [name.title() for name in table("given_names") if name not in ordinary],
            "family": [name.title() for name in table("family_names") if name not in ordinary],
            "surname": [name.title() for name, rank in table("family_names").items() if rank == "2"],
            "word": [name.title() for name, rank in ordinary.items() if rank == "2" and len(name) > 4],
            "town": [found.value for found in listed if found.type == "city" and found.size < "5"],
            "large": [found.value for found in listed if found.type == "city" and found.size >= "5"],
            "company": [found.value for found in listed if found.type == "org"],
            "initial": list("ABCDEFGHJKLMRSTW"),
        }

    def fill(self, form: str, entities: list[Row]) -> str:
        def value(slot: re.Match[str]) -> str:
            if slot[1] == "coined":
                return self.random.choice(self.words["family"])[:4] + self.random.choice(self.words["word"])[-3:]
            text = self.fill(self.random.choice(self.words.get(slot[1]) or self.forms[slot[1]]), entities)
            if slot[1] in _LABELS:
                entities.append({"type": _LABELS[slot[1]], "text": text})
            return text

        return _SLOT.sub(value, form)


def written_pages() -> Iterator[tuple[Row, Page]]:
    writer = _Writer()
    for number in range(_PAGES):
        entities = list[Row]()
        lines = [html.escape(writer.fill("{line}", entities)) for _ in range(_LINES)]
        # A word in the title and all over the page is as often its subject as its owner.
        subject = writer.fill("{thing}", entities) if number % 2 else ""
        lines += [writer.fill("{about}", entities).replace("…", subject) for _ in range(3 if subject else 0)]
        tags = writer.random.choices(("p", "div", "li", "h2"), (4, 2, 2, 1), k=len(lines))
        body = "".join(f"<{tag}>{line}</{tag}>" for tag, line in zip(tags, lines, strict=True))
        yield (
            {"file": f"written-{number}", "url": None, "entities": entities},
            Page(f"<title>{subject} review</title>{body}"),
        )
