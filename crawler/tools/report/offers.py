"""Offers the rules that would reverse the verdict on a block, each with its effect on the site, unless it does harm."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from crawler.core.content.selection import KEPT
from crawler.core.page import Page
from crawler.store.replay import Replay
from crawler.tools.report.proposals import Proposals, ProposalTree
from crawler.tools.report.trial import Change, Rule, Trial, settled_blocks, turned
from crawler.tools.rules.profile import layouts_header, profile_lines
from crawler.tools.rules.selectors import conditions
from crawler.tools.rules.teach import is_gutted

# A rule may remove this share of its pages' own words, or add this share in template and menus, or else so many words.
_MOST_SHARE, _FEW_WORDS = 0.1, 100
_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Offer:
    option: str
    selector: str
    #: Whether it knows the element by its words, and not by its name.
    worded: bool
    #: The blocks of this page that it turns.
    blocks: list[int]
    pages: int
    words: int
    #: The URL, the number of words and an excerpt, for a few of the pages that change most.
    examples: list[tuple[str, int, str]]
    #: Why the rule is not offered. It then has no ``line``.
    harm: str
    line: str


@dataclass(frozen=True, slots=True)
class Offers:
    """All that one inspector offers."""

    layout: str
    #: How many pages the site has, how many of them were tried, and how many words those have.
    size: int
    tried: int
    words: int
    #: The folder's own profile, and the opening of a table that binds a rule to the layout. An offer's line ends it.
    profile: str
    table: str
    rules: list[Offer]
    #: For each block, its places in ``rules``.
    by_block: list[list[int]]
    #: The blocks that no rule of a layout can turn.
    settled: list[int]


def offers_for(replay: Replay, trial: Trial, page: Page) -> Offers | None:
    """``page`` is judged, and is one that the trial took its proposals from. A document has no offers."""
    layout = next((layout for layout in trial.layouts if page.url in layout.urls), None)
    if layout is None or page.selection is None:
        return None
    when, unless = conditions(layout, [page.document], [other for other in trial.layouts if other is not layout])
    bound = {one for one in trial.pages if one.selectors.issuperset(when) and one.selectors.isdisjoint(unless)}
    bound_words, tree = sum(one.words for one in bound), ProposalTree(page.document)
    proposed = tree.proposals()
    here = turned(replay, page, tree, Proposals(chain.from_iterable(proposed)))
    places, by_block, settled = dict[Rule, int](), [], settled_blocks(replay, page)
    for index, proposals in enumerate(proposed):
        option = "drop" if page.selection.reasons[index] in KEPT else "keep"
        rules = [rule for one in proposals if index in here.get(rule := Rule(option, one.selector), ())]
        by_block.append([places.setdefault(rule, len(places)) for rule in rules if index not in settled])
    offers = [
        _offer(rule, here[rule], [c for c in trial.changes[rule] if c.page in bound], page["url"], bound_words)
        for rule in places
    ]
    binding = {"name": layout.name, "when": when, "unless": unless}
    return Offers(
        layout.name,
        trial.size,
        len(trial.pages),
        sum(one.words for one in trial.pages),
        profile_lines(replay, {trial.site: []}),
        "\n".join([layouts_header(trial.site), *(_line(key, value) for key, value in binding.items() if value)]),
        offers,
        by_block,
        sorted(settled),
    )


def _offer(rule: Rule, blocks: list[int], changes: Sequence[Change], url: str, bound_words: int) -> Offer:
    own = [change for change in changes if change.page.url == url]
    # One block of one page is just what was asked for, however long it is.
    harm = _harm(rule, changes, own, bound_words) if len(changes) + len(blocks) > 2 else ""
    ranked = sorted(changes, key=lambda change: (change.page.url == url, -change.words))
    unlike = dict[str, Change]()
    for change in ranked:
        unlike.setdefault(change.excerpt, change)
    return Offer(
        *rule,
        worded=rule.selector.startswith("//"),
        blocks=blocks,
        pages=len(changes),
        words=sum(change.words for change in changes),
        examples=[(change.page.url, change.words, change.excerpt) for change in unlike.values()][:_EXAMPLES],
        harm=harm,
        line="" if harm else _line(rule.option, [rule.selector]),
    )


def _harm(rule: Rule, changes: Sequence[Change], own: Sequence[Change], bound_words: int) -> str:
    """Name one of the harms in ``verdicts.toml``, or none."""
    most = max(_MOST_SHARE * bound_words, _FEW_WORDS)
    if rule.option == "keep":
        return "floods" if sum(change.framing for change in changes) > most else ""
    if any(is_gutted(change.page.words, change.words) for change in changes):
        return "guts"
    seen = {text for change in own for text in change.prose}
    if not all(seen.issuperset(change.prose) for change in changes):
        return "prose"
    return "drains" if sum(change.words - change.framing for change in changes) > most else ""


def _line(key: str, value: Sequence[str]) -> str:
    """What cannot be seen is escaped, since it might not survive being copied."""
    text = json.dumps(value, ensure_ascii=False)
    return f"{key} = " + "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
