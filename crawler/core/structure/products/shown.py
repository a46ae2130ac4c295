"""Reads a product's price, code, brand and stock off the visible page."""

import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon import any_of, terms
from crawler.core.structure.entities.entity import Entity

# The price, the stock and the button are this many characters from the headline, at most.
_BEFORE, _AFTER = 600, 4000
# The specification may be far down the page. Beyond this it is reviews and recommendations.
_DETAILS = 30_000
# A class further out than this is not about the price.
_MAX_CLIMB = 5
# The words that say what a price is for are this near to it.
_REACH = 24
# Between a price and the former one stand at most their labels and a badge.
_BESIDE = 80
# A page with more buttons than this, each to buy something, lists products.
_MAX_BUTTONS = 3

# What a strong sign against a price weighs.
_STRONG = 2.5
# A sale takes off less than this share, and between its two prices stands no more than a badge.
_DEEPEST_CUT = Decimal("0.8")
_BETWEEN_PAIR = re.compile(r"\s?(?P<badge>\(?[-−–]? ?[0-9]{1,2} ?%\)?)?\s?")

_CODE = re.compile(
    r"(?: [^\W\d]{2,12}(?= ?:))?(?:[ .:：#№°-]|nr\b|no\b){0,5}\s?"
    r"(?P<value>(?![0-9]\.[0-9]\b(?!\.))(?=[\w./-]{0,20}[0-9])[^\W_][\w./-]{1,38}[^\W_])(?![\w%])"
)
_BRAND = re.compile(r"(?: ?[:：]\s|\n)(?P<value>[^\n:]{2,40})$", re.M)
_FORMER = re.compile(
    r"line-through|strike|(?<![a-z])(?:old|was|original)[-_]*price|price[-_]*(?:old|was)|compare[-_]*(?:at|price)", re.I
)
_WORD_BEFORE = re.compile(r"[^\W\d] \(?\Z")
_STRUCK = frozenset({"del", "s", "strike"})


class Price(NamedTuple):
    amount: str
    currency: str | None
    #: How much it looks like the product's price. Below zero it is more likely something else.
    score: float
    #: Whether it is marked as a former price.
    struck: bool


class ShownProduct:
    """What a page shows around its headline."""

    def __init__(self, visible: VisibleText, headline: int, text: str | None = None) -> None:
        """``headline`` is an offset in the visible text. ``text`` is that text, with blanks for what does not count."""
        self._text = (visible.text if text is None else text)[: headline + _DETAILS]
        self._visible = visible
        self._headline = headline
        self._start = max(0, headline - _BEFORE)

    @cached_property
    def _lowered(self) -> str:
        return _lower(self._text)

    def prices(self, entities: Iterable[Entity]) -> list[Price]:
        """List the prices near the headline, the likeliest first."""
        placed = list[tuple[Entity, Price]]()
        for entity in entities:
            if not (self._start <= entity.start < self._headline + _AFTER and isinstance(entity.value, dict)):
                continue
            if (amount := entity.value["amount"]) and float(amount):
                struck = any(map(_is_struck, self._holders(entity)[:3]))
                score = self._score(entity) - 4.0 * struck - 0.1 * len(placed)
                placed.append((entity, Price(amount, entity.value["currency"], score, struck)))
        prices = [price for _, price in placed]
        for number, ((one, former), (other, price)) in enumerate(pairwise(placed)):
            if _is_cut(former, price) and (gap := _BETWEEN_PAIR.fullmatch(self._visible.text, one.end, other.start)):
                # A style sheet strikes it through, or a badge says by how much it was cut.
                prices[number] = former._replace(score=min(former.score, price.score) - 1, struck=bool(gap["badge"]))
                prices[number + 1] = price._replace(score=max(former.score, price.score))
        if all(price.score < 0 for price in prices) and sum(price.struck for _, price in placed) == 1:
            # Some themes class the price as the old one even when there is no new one.
            entity, price = next(pair for pair in placed if pair[1].struck)
            if not any(h.tag in _STRUCK or "through" in h.get("style") for h in self._holders(entity)):
                return [price._replace(score=self._score(entity) + _STRONG, struck=False)]
        return sorted(prices, key=lambda price: -price.score)

    def former_price(self, entities: Iterable[Entity], price: str) -> str | None:
        """Find the higher price that stands right by the product's, and is marked or called a former one."""
        near = [
            (entity, Decimal(entity.value["amount"]))
            for entity in entities
            if self._start <= entity.start < self._headline + _AFTER
            and isinstance(entity.value, dict)
            and entity.value["amount"]
        ]
        now = Decimal(price)
        for place in (at for at, (_, amount) in enumerate(near) if amount == now):
            for entity, amount in near[max(0, place - 2) : place + 3]:
                first, second = sorted((entity, near[place][0]), key=lambda one: one.start)
                if amount > now and second.start - first.end <= _BESIDE:
                    before = self._lowered[max(0, entity.start - _REACH) : entity.start].rstrip(": \n")
                    is_paired = entity is first and _BETWEEN_PAIR.fullmatch(self._visible.text, first.end, second.start)
                    is_called = _word_at_end("former_prices").search(before)
                    if is_paired or is_called or any(map(_is_struck, self._holders(entity)[:3])):
                        return f"{amount:f}"
        return None

    def has_buy_button(self) -> bool:
        """Tell whether the page offers to sell one thing, near its headline."""
        near = self._lowered[self._headline : self._headline + _AFTER]
        buttons = self._visible.document.select("input[type=submit][value], input[type=image][alt]")
        labels = "\n".join((button.get("value") or button.get("alt")).lower() for button in buttons)
        return 0 < sum(near.count(words) + labels.count(words) for words in terms("products", "buy")) <= _MAX_BUTTONS

    def availability(self) -> str | None:
        return self.stated_stock() or ("InStock" if self.has_buy_button() else None)

    def stated_stock(self) -> str | None:
        near = self._lowered[self._headline : self._headline + _AFTER // 2]
        said = [(at, key) for key in ("out_of_stock", "in_stock") for at in map(near.find, terms("products", key))]
        if first := min(((at, key) for at, key in said if at >= 0), default=None):
            return "InStock" if first[1] == "in_stock" else "OutOfStock"
        return None

    def code(self, labels: str) -> str | None:
        return next(labelled(self._text, labels, self._start), None)

    def brand(self) -> str | None:
        return next(labelled(self._text, "brand_labels", self._start, _BRAND), None)

    def _holders(self, price: Entity) -> list[Element]:
        element = self._visible.node_at(price.start)[0].parent
        return [element, *islice(element.ancestors(), _MAX_CLIMB)]

    def _score(self, price: Entity) -> float:
        """Add up the signs for and against. One strong sign against outweighs a telling class."""
        visible, holders = self._visible, self._holders(price)
        names = [f"{holder.get('class')} {holder.get('id')} {holder.get('itemprop')}".lower() for holder in holders]
        priced = [name for name in names if _words("price_classes").search(name)]
        before = self._lowered[max(0, price.start - _REACH) : price.start].rpartition("\n")[2].rstrip(": ")
        after = self._lowered[price.end : price.end + _REACH].lstrip(" (")
        distance = price.start - self._headline
        return (
            2.0 * bool(priced)
            + 0.7 * any(map(_words("current_classes").search, priced))
            + 1.5 * (len(visible.blocks[visible.block_at(price.start)].text) < price.end - price.start + _REACH)
            - _STRONG * any(map(_class_words("other_classes").search, names))
            - _STRONG * bool(_word_at_end("other_prices").search(before) or _words("other_prices_after").match(after))
            - 2.0 * any(holder.tag == "a" and holder.get("href")[:1] not in "#j" for holder in holders)
            - 0.6 * math.log2(1 + (distance if distance >= 0 else -4 * distance) / 200)
        )


def labelled(text: str, labels: str, start: int = 0, value: re.Pattern[str] = _CODE) -> Iterator[str]:
    """Yield the values that follow the words of one of the lexicon's lists."""
    lowered = _lower(text)
    for label in _words(labels).finditer(lowered, start):
        before, after = lowered[label.start() - 1 : label.start()], lowered[label.end() : label.end() + 1]
        in_a_word = before.isalpha() or (after.isalpha() and label[0][-1].isalpha())
        # "Model" and "code" are also words of a sentence: "use code SPRING26".
        in_a_sentence = labels == "other_labels" and _WORD_BEFORE.search(
            lowered, max(0, label.start() - 3), label.start()
        )
        if not in_a_word and not in_a_sentence and (found := value.match(text, label.end())):
            yield found["value"]


def names_price(name: str) -> bool:
    """Tell whether a class or a label is about a price."""
    return bool(_words("price_classes").search(name.lower()))


def is_other_price(label: str) -> bool:
    """Tell whether a label is that of a cost of shipping, a saving or the like."""
    others = terms("products", "other_prices") - terms("products", "former_prices")
    return bool(re.search(rf"\b{any_of(others)}\b", label.lower()))


def _lower(text: str) -> str:
    # This letter would become two, and shift all offsets after it.
    return text.replace("İ", "i").lower()


def _is_cut(former: Price, price: Price) -> bool:
    if former.struck or former.currency != price.currency or price.score < max(0.0, former.score - 1):
        return False
    return 0 < 1 - Decimal(price.amount) / Decimal(former.amount) < _DEEPEST_CUT


def _is_struck(element: Element) -> bool:
    return element.tag in _STRUCK or bool(_FORMER.search(f"{element.get('style')} {element.get('class')}"))


@cache
def _words(key: str) -> re.Pattern[str]:
    return re.compile(any_of(terms("products", key)))


@cache
def _class_words(key: str) -> re.Pattern[str]:
    """Short words must not be the end of a longer one: "bold" is not "old"."""
    return re.compile(
        "|".join(re.escape(w) if len(w) > 4 else rf"(?<![a-z]){w}" for w in sorted(terms("products", key)))
    )


@cache
def _word_at_end(key: str) -> re.Pattern[str]:
    return re.compile(rf"\b{any_of(terms('products', key))}\b[^0-9]{{0,8}}$")
