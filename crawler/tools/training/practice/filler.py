"""Made-up text in several scripts, for made-up pages."""

from copy import copy
from random import Random

_ENGLISH = (
    "the of and a to in is it that for on with as was this we are by from at our has have be not but one first second "
    "page post story text content article about here some more own only short long new old mill river grain water "
    "garden stone bread winter town paper market light road house field morning works makes grows keeps turns shows "
    "hello world example item number paragraph body words alpha beta unique every small good two three people year"
)
# The letters, the lengths of a word, what parts words, and what ends a sentence.
_SCRIPTS = (
    ("aaeeiioubdfgklmnprstvz", (2, 9), " ", "."),
    ("ааееиоуыбвгдклмнпрст", (2, 9), " ", "."),
    ("水山川田人日月木本米風石村年のにはをがでとしたるい", (1, 3), "", "。"),
    ("กขคงจดตนบปมยรลวสหอะาิีุเแ", (8, 30), " ", ""),
)


class Filler:
    """Writes in one language: English words in no order, or else invented ones."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self.is_english = random.random() < 0.65
        self._letters, self._lengths, self._space, self._stop = (
            _SCRIPTS[0] if self.is_english else random.choice(_SCRIPTS)
        )

    def seeded(self, seed: float) -> "Filler":
        """Give a writer of the same language that always writes the same for one seed."""
        other = copy(self)
        other._random = Random(seed)
        return other

    def words(self, least: int, most: int) -> str:
        return self._space.join(self._word() for _ in range(self._random.randint(least, most))).capitalize()

    def sentences(self, most: int) -> str:
        count = self._random.randint(1, most)
        return self._space.join(self.words(2 if most == 1 else 5, 16) + self._stop for _ in range(count))

    def label(self, english: str) -> str:
        """Give one of the phrases that are parted by ``|``, or a foreign one of about its length."""
        phrase = self._random.choice(english.split("|"))
        return phrase if self.is_english else self.words(phrase.count(" ") + 1, phrase.count(" ") + 1)

    def _word(self) -> str:
        if self._random.random() < 0.03:
            return str(self._random.randint(1, 300))
        if self.is_english:
            return self._random.choice(_ENGLISH.split())
        return "".join(self._random.choices(self._letters, k=self._random.randint(*self._lengths)))
