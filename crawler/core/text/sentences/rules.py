"""What the splitter knows of one language."""

import re
from dataclasses import dataclass
from functools import lru_cache

from crawler.core.lexicon import lexicon

#: Stops that are also used inside words and numbers, and so count only before a space.
SPACED_STOPS = ".!?…‼⁇⁈⁉"
#: The stops of Chinese and Japanese, and of the Indic, Arabic, Armenian, Ethiopic, Burmese, Khmer and Tibetan scripts.
FIRM_STOPS = "。！？｡।॥؟۔։።፧။។៕།\u037e"
CLOSERS = "\"'’”“»«›‹)]}」』）】》〉"

_FOOTNOTES = r"(?:\[[\w ]{1,16}\]|[¹²³⁰⁴-⁹])*"
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")


@dataclass(frozen=True, slots=True)
class SentenceRules:
    """The lists are described in ``lexicon/sentences.toml``."""

    prefixes: frozenset[str]
    numbering: frozenset[str]
    abbreviations: frozenset[str]
    starters: frozenset[str]
    joiners: frozenset[str]
    ordinals: bool
    spaced: bool
    #: Finds each place where a sentence may end. Its groups are the stops and what closes the sentence after them.
    stop: re.Pattern[str]
    stops: str

    def has_starter(self, text: str, position: int) -> bool:
        """Tell whether the word at ``position`` is one of the starters, in any case. "A. Smith" has none."""
        match = _WORD.match(text, position)
        if match is None or (match.end() == position + 1 and text.startswith(".", match.end())):
            return False
        word = match[0].lower().replace("’", "'")
        return word in self.starters or word[: word.find("'") + 1] in self.starters

    def opens(self, text: str, position: int) -> bool:
        """Tell whether the word at ``position`` has a capital that only a new sentence explains. "I" always has one."""
        capital = text[position].isupper() and not text.startswith(("I ", "I'", "I’"), position)
        return capital and self.has_starter(text, position)


@lru_cache(maxsize=256)
def rules_for(language: str | None) -> SentenceRules:
    tables = lexicon("sentences")
    own = tables.get(language or "en", {})

    def words(key: str) -> frozenset[str]:
        return frozenset(f"{tables['any'].get(key, '')} {own.get(key, '')}".split())

    stops = SPACED_STOPS + FIRM_STOPS + own.get("stops", "")
    closers = re.escape(CLOSERS)
    # The pattern starts with a plain set of characters, which lets the regex engine skip ahead to the next of them.
    stop = re.compile(
        rf"([{stops};](?:(?<!;)[{stops}]|(?<!;) [.!?](?!\w))*)([{closers}]*(?: »| \"(?= |$))?{_FOOTNOTES})"
    )
    lists = (words(key) for key in ("prefixes", "numbering", "abbreviations", "starters", "joiners"))
    prefixes, numbering, abbreviations, starters, joiners = lists
    ordinals, spaced = own.get("ordinals", False), own.get("spaced", False)
    return SentenceRules(prefixes, numbering, abbreviations, starters, joiners, ordinals, spaced, stop, stops)
