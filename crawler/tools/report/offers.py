"""Writes the lines of a profile that would reverse the verdict on a block."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Literal
from urllib.parse import urlsplit

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.extract.content.selection import KEPT
from crawler.core.pipelines.step import Stage
from crawler.tools.report.paths import SelectorWriter


@dataclass(frozen=True, slots=True)
class Offer:
    #: ``exact`` names one element, ``general`` all with the same name, and ``option`` is no selector.
    scope: Literal["exact", "general", "option"]
    #: How many of the page's blocks it covers.
    blocks: int
    toml: str


class Offers:
    """A site's ``keep`` and ``drop`` replace the profile's, so each offer repeats the selectors now in force.

    ``stage`` is the profile's content step, where that is known.
    """

    def __init__(self, document: Document, url: str | None, reasons: list[str], stage: Stage | None) -> None:
        self._reasons = reasons
        self._kept = {index for index, reason in enumerate(reasons) if reason in KEPT}
        self._shown = {block.index for block in document.blocks if not block.hidden}
        self._paths, self._known = SelectorWriter(document), stage is not None
        step = stage.step_for(url) if stage else None
        # A narrower table would hide the options of the one that applies now.
        site = next((site for site, own in stage.sites.items() if own is step), None) if stage else None
        site = site or site_of(url)
        self._table = f"[sites.{_toml(site)}.content]" if site else "[content]"
        self._rules = {
            option: {selector: set(self._paths.select(selector)) for selector in getattr(step, option, ())}
            for option in ("keep", "drop")
        }
        self._reach: dict[tuple[str, str], int] = {}

    def against(self, block: Block) -> list[Offer]:
        reason = self._reasons[block.index]
        if reason == "headline":
            return [Offer("option", 1, f"{self._table}\nheadline = true")]
        if reason == "drop-rule" and not self._known:
            return []
        option, holder = "drop" if reason in KEPT else "keep", _holder(block)
        # The innermost match decides, so only a rule for the holder is sure to beat another rule.
        alone = block.element.end_block - block.element.first_block == 1 and reason != "keep-rule"
        target = self._paths.reachable(block.element if alone else holder)
        exact = self._paths.exact(target)
        offers = [
            Offer("exact", max(target.end_block - target.first_block, 1), self._lines(option, exact, target, holder))
        ]
        # A rule does not reach what is hidden inside its match.
        if not block.hidden and (self._known or reason != "keep-rule") and (found := self._paths.general(target)):
            name, around = found
            if name != exact and (reach := self._reach_of(option, name)):
                offers.append(Offer("general", reach, self._lines(option, name, around, holder)))
        return offers

    def _reach_of(self, option: str, name: str) -> int:
        """Count the blocks that a name covers. One that would drop all content or keep the whole page has none."""
        if (option, name) not in self._reach:
            covered = _blocks_in(self._paths.matched_by(name))
            self._reach[option, name] = (
                0 if covered >= (self._kept if option == "drop" else self._shown) else len(covered)
            )
        return self._reach[option, name]

    def _lines(self, option: str, selector: str, target: Element, holder: Element) -> str:
        """Add the selector to one list, and take those that would overrule it out of the other."""
        other = "keep" if option == "drop" else "drop"
        lines = [self._table, f"{option} = {_toml([*dict.fromkeys([*self._rules[option], selector])])}"]
        if rules := self._rules[other]:
            inner = [e for e in (holder, *holder.ancestors()) if target.contains(e)]
            left = [rule for rule, matches in rules.items() if matches.isdisjoint(inner)]
            lines += [f"{other} = {_toml(left)}"] if len(left) < len(rules) else []
        return "\n".join(lines)


def site_of(url: str | None) -> str:
    """Give the name by which a profile knows the URL's site, or nothing if it has no host."""
    try:
        return urlsplit(url or "").netloc.rpartition("@")[2].lower().removeprefix("www.")
    except ValueError:
        return ""


def _holder(block: Block) -> Element:
    """Find the innermost element that holds the whole block."""
    first, last = block.texts[0].parent, block.texts[-1].parent
    return next(element for element in chain([first], first.ancestors()) if element.contains(last))


def _blocks_in(elements: Iterable[Element]) -> set[int]:
    """A block ends after the inline element that holds it, and so is not among that element's."""
    filled = (element for element in elements if element.end_text > element.first_text)
    return {index for e in filled for index in range(e.first_block, max(e.end_block, e.first_block + 1))}


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
