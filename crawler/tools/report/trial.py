"""Tries every selector that the inspectors might offer on the pages of their sites, before any is offered."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from crawler.core.content.rules import apply_rules, hidden_below
from crawler.core.content.selection import KEPT
from crawler.core.documents.marks import is_converted
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.text.words import count_words
from crawler.store.replay import Record, Replay
from crawler.tools.report.proposals import Proposals, ProposalTree, holder_of
from crawler.tools.rules.catalog import Layout, all_selectors, host_of, some, sort_into_layouts
from crawler.tools.rules.profile import table_for, table_in_force

# However many sites share the pages that are tried, each gets so many.
_LEAST_TRIED = 30
# A block is running text if it has this many words, and the engine is this sure of it.
_PROSE_WORDS, _SURE = 20, 0.9
_MENU_LINKS = 0.5
_EXCERPT = 110


class Rule(NamedTuple):
    #: ``keep`` or ``drop``.
    option: str
    selector: str


class Change(NamedTuple):
    """What a rule does to one page."""

    page: "TriedPage"
    words: int
    #: Those of the words that are in template or in menus.
    framing: int
    #: The hashes of the blocks of running text.
    prose: tuple[int, ...]
    #: The start of the longest block.
    excerpt: str


@dataclass(frozen=True, slots=True, eq=False)
class TriedPage:
    url: str
    #: How many words its text has.
    words: int
    #: What a layout's ``when`` and ``unless`` may ask for.
    selectors: set[str]


@dataclass(slots=True)
class Trial:
    #: The name of the profile's table that holds for these pages, and how many there are.
    site: str
    size: int
    pages: list[TriedPage] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    changes: dict[Rule, list[Change]] = field(default_factory=lambda: defaultdict(list))


def try_sites(replay: Replay, by_url: Mapping[str, Record], inspected: Sequence[Record], most: int) -> dict[str, Trial]:
    """Give the trial of each inspected page's site, by the page's URL. The sites share ``most`` pages."""
    if not any(stage.name == "content" for stage in replay.stages):
        return {}
    own = defaultdict[str, dict[str, Record]](dict)
    for record in inspected:
        own[table_for(replay, record["url"])][record["url"]] = record
    scopes, trials = _scopes(replay, by_url, own), dict[str, Trial]()
    # What a small site leaves of its share goes to the larger ones.
    for done, site in enumerate(sorted(own, key=lambda site: len(scopes[site]))):
        others, share = [url for url in scopes[site] if url not in own[site]], most // (len(own) - done)
        urls = sorted([*own[site], *some(others, max(share - len(own[site]), _LEAST_TRIED))])
        most -= len(urls)
        records = filter(None, (own[site].get(url) or by_url.get(url) for url in urls))
        trial = Trial(site, len(others) + len(own[site]))
        _run(replay, trial, own[site].values(), records)
        trials |= dict.fromkeys(own[site], trial)
    return trials


def _scopes(replay: Replay, urls: Collection[str], sites: Collection[str]) -> dict[str, list[str]]:
    """List the pages that each site's table would hold for: those of its subdomains too, and with no name all."""
    scopes = defaultdict[str, list[str]](list)
    for url in urls:
        labels = host_of(url).split(".")
        domains = {"", *(".".join(labels[start:]) for start in range(len(labels)))}
        for site in {table} if (table := table_in_force(replay, url)) else domains:
            if site in sites:
                scopes[site].append(url)
    return scopes


def _run(replay: Replay, trial: Trial, inspected: Iterable[Record], records: Iterable[Record]) -> None:
    trees = (ProposalTree(page.document) for page in _pages(replay, inspected, judged=False))
    proposals = Proposals(proposal for tree in trees for proposal in chain.from_iterable(tree.proposals()))

    def tried() -> Iterator[tuple[str, Document]]:
        for page in _pages(replay, records, judged=True):
            words = page["word_count"]
            trial.pages.append(one := TriedPage(page["url"], words, all_selectors(page.document)))
            # A layout's rules do not apply to a document.
            if not is_converted(page.document):
                facts = list(_facts(page))
                for rule, blocks in turned(replay, page, ProposalTree(page.document), proposals).items():
                    trial.changes[rule].append(_change(one, [facts[index] for index in blocks]))
                yield one.url, page.document

    trial.layouts = sort_into_layouts(tried())


def _pages(replay: Replay, records: Iterable[Record], *, judged: bool) -> Iterator[Page]:
    for record in records:
        with suppress(PageError):
            page = replay.page(record)
            _ = replay.judge(page, record) if judged else page.document
            yield page


def settled_blocks(replay: Replay, page: Page) -> set[int]:
    """Find the blocks that no rule of a layout is sure to turn: the headline, and what the profile's lists decide."""
    assert page.selection is not None
    step, ruled = replay.stages[-1].step_for(page.url), [""] * len(page.document.blocks)
    apply_rules(page.document, ruled, (), getattr(step, "keep", ()), getattr(step, "drop", ()))
    return {index for index, reason in enumerate(ruled) if reason or index == page.selection.headline}


def turned(replay: Replay, page: Page, tree: ProposalTree, proposals: Proposals) -> dict[Rule, list[int]]:
    """List the blocks whose verdict each rule would turn, were it alone in the profile's last layout."""
    assert page.selection is not None
    document, settled = page.document, settled_blocks(replay, page)
    # A headline that is in the text may go with what is dropped around it.
    settled -= {index for index in settled if page.selection.reasons[index] == "content"}
    matched = defaultdict[Element, dict[str, Element]](dict)
    for element, selector in tree.matches(proposals):
        matched[element][selector] = element
    innermost: dict[Element | None, dict[str, Element]] = {None: {}}
    for element in document.elements:
        above = innermost[element.parent]
        innermost[element] = above | matched[element] if element in matched else above
    found = defaultdict[Rule, list[int]](list)
    for block, reason in zip(document.blocks, page.selection.reasons, strict=True):
        for selector, match in innermost[holder_of(block)].items() if block.index not in settled else ():
            if not (block.hidden and hidden_below(document, match, block.element)):
                found[Rule("drop" if reason in KEPT else "keep", selector)].append(block.index)
    return found


class _Facts(NamedTuple):
    words: int
    is_framing: bool
    is_prose: bool
    text: str


def _facts(page: Page) -> Iterator[_Facts]:
    assert page.selection is not None
    for block, score in zip(page.document.blocks, page.selection.scores, strict=True):
        words, is_template = count_words(block.text), bool(page.overlay and page.overlay.marked[block.index])
        is_framing = is_template or block.link_length > _MENU_LINKS * len(block.text)
        yield _Facts(words, is_framing, words >= _PROSE_WORDS and score >= _SURE and not is_framing, block.text)


def _change(page: TriedPage, blocks: list[_Facts]) -> Change:
    return Change(
        page,
        sum(block.words for block in blocks),
        sum(block.words for block in blocks if block.is_framing),
        tuple(hash(block.text) for block in blocks if block.is_prose),
        excerpt(max(blocks).text),
    )


def excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"
