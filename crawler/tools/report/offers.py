"""Offers the rules that would reverse the verdict on a block, each with its effect on the site, unless it does harm."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from typing import NamedTuple

from crawler.core.documents.marks import is_converted
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.page import Page
from crawler.store.replay import Record, Replay
from crawler.tools.report.sharing import Crew, Folder
from crawler.tools.rules.catalog import (
    Layout,
    PageTraits,
    binding_of,
    host_of,
    layout_name,
    layouts_of,
    some,
    with_variants,
)
from crawler.tools.rules.pages import readable
from crawler.tools.rules.profile import layouts_header, profile_lines
from crawler.tools.rules.propose import by_class, by_name, by_words, is_xpath
from crawler.tools.rules.tree import Proposals, RuleTree, holder_of
from crawler.tools.rules.trial import Change, PageSample, Rule, harms

# However many sites share the pages that are tried, each gets so many.
_LEAST_TRIED = 30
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
    #: For each block, its positions in ``rules``.
    by_block: list[list[int]]
    #: The blocks that no rule of a layout can turn.
    settled: list[int]


@dataclass(slots=True)
class TriedSite:
    """What all that a site's inspectors might offer does to some of its pages."""

    host: str
    size: int
    #: The folder's own profile, made ready for a rule of this site.
    profile: str = ""
    #: By URL: how many words a page's text has, and what a layout's ``when`` and ``unless`` may ask for.
    pages: dict[str, tuple[int, set[str]]] = field(default_factory=dict)
    layouts: list[Layout] = field(default_factory=list)
    changes: dict[Rule, list[Change]] = field(default_factory=lambda: defaultdict(list))


class _Tried(NamedTuple):
    """What all that is proposed does to one page."""

    words: int
    traits: PageTraits
    #: ``None`` for a document, to which a layout's rules do not apply.
    changes: dict[Rule, Change] | None


def try_sites(crew: Crew, inspected: Sequence[Record], most: int) -> dict[str, TriedSite]:
    """Try the site of each inspected page, and give them by host. They share ``most`` pages."""
    replay = crew.folder.replay
    if not any(stage.name == "content" for stage in replay.stages):
        return {}
    own, urls_of = defaultdict[str, dict[str, Record]](dict), defaultdict[str, list[str]](list)
    for record in inspected:
        own[host_of(record["url"])][record["url"]] = record
    for url in crew.folder.by_url:
        urls_of[host_of(url)].append(url)
    sites, chosen = dict[str, TriedSite](), list[list[Record | str]]()
    # What a small site leaves of its share goes to the larger ones.
    for done, host in enumerate(sorted(own, key=lambda host: len(urls_of[host]))):
        others, share = [url for url in urls_of[host] if url not in own[host]], most // (len(own) - done)
        urls = sorted([*own[host], *some(others, max(share - len(own[host]), _LEAST_TRIED))])
        most -= len(urls)
        sites[host] = TriedSite(host, len(others) + len(own[host]), profile_lines(replay, {host: []}, urls_of))
        chosen.append([own[host].get(url, url) for url in urls])
    selectors = crew.map(_selectors_for, [(None, list(own[host].values())) for host in sites])
    proposals = [Proposals(chain.from_iterable(of_site)) for of_site in selectors]
    for site, pages in zip(sites.values(), crew.map(_try, list(zip(proposals, chosen, strict=True))), strict=True):
        _sum_up(site, list(filter(None, pages)))
    return sites


def _selectors_for(folder: Folder, _: None, record: Record) -> set[str]:
    documents = (page.document for page in readable(folder.replay, [record], judged=False))
    return {selector for one in documents for of_block in _proposed(RuleTree(one), one) for selector in of_block}


def _try(folder: Folder, proposals: Proposals, named: Record | str) -> _Tried | None:
    """A page is named by its record or by its URL. One that cannot be read gives nothing."""
    record = folder.by_url.get(named) if isinstance(named, str) else named
    if not record or (page := next(readable(folder.replay, [record]), None)) is None:
        return None
    changes = None
    if not is_converted(page.document):
        sample = PageSample.of(folder.replay, page)
        rules = (Rule(selector, keeps) for selector in sample.reach_all(proposals) for keeps in (False, True))
        changes = {rule: change for rule in rules if (change := sample.change(rule))}
    return _Tried(page["word_count"], PageTraits.of(record, page.document), changes)


def _sum_up(site: TriedSite, pages: list[_Tried]) -> None:
    for words, traits, changes in pages:
        site.pages[traits.url] = words, traits.selectors
        for rule, change in (changes or {}).items():
            site.changes[rule].append(change)
    site.layouts = with_variants(layouts_of(page.traits for page in pages if page.changes is not None))


def _proposed(tree: RuleTree, document: Document) -> list[list[str]]:
    """For each block, a selector by its words and one by the nearest name around it, where there are such.

    None goes by position, since on the site's other pages the third paragraph is some other paragraph.
    """

    def named(block: Block) -> list[str]:
        holder = holder_of(block.texts)
        for element in takewhile(lambda one: one.tag not in ("body", "html"), chain([holder], holder.ancestors())):
            if names := [name for name in by_name(element) if name in tree.by_name]:
                return [min(names, key=lambda name: (name not in by_class(element), len(tree.by_name[name])))]
        return []

    return [[*islice(by_words(tree.node_for(block)), 1), *named(block)] for block in document.blocks]


def offers_for(replay: Replay, site: TriedSite, page: Page, record: Record) -> Offers | None:
    """``page`` is judged, and is one of those that the site was tried for. A document has no offers."""
    layout = next((layout for layout in site.layouts if page.url in layout.urls), None)
    if layout is None or page.selection is None:
        return None
    binding, sample = binding_of(layout, [page.document], site.layouts), PageSample.of(replay, page)
    bound = {url: words for url, (words, selectors) in site.pages.items() if binding.holds(selectors)}
    proposed = _proposed(sample.tree, page.document)
    found = sample.reach_all(Proposals(chain.from_iterable(proposed)))
    rules = [[Rule(one, not sample.kept[at]) for one in own if one in found] for at, own in enumerate(proposed)]
    turned = {rule: set(sample.turned(rule).tolist()) for rule in set(chain.from_iterable(rules))}
    numbers, by_block = dict[Rule, int](), []
    for index, own in enumerate(rules):
        turning = [rule for rule in own if index in turned[rule] and index not in sample.settled]
        by_block.append([numbers.setdefault(rule, len(numbers)) for rule in turning])
    changes, words = {rule: [c for c in site.changes[rule] if c.url in bound] for rule in numbers}, sum(bound.values())
    name = layout_name(record) or layout.name
    table = {"name": name, **binding._asdict()}
    return Offers(
        name,
        site.size,
        len(site.pages),
        sum(words for words, _ in site.pages.values()),
        site.profile,
        "\n".join([layouts_header(site.host), *(_line(key, value) for key, value in table.items() if value)]),
        [_offer(rule, sorted(turned[rule]), changes[rule], page["url"], words) for rule in numbers],
        by_block,
        sorted(sample.settled),
    )


def _offer(rule: Rule, blocks: list[int], changes: Sequence[Change], url: str, words: int) -> Offer:
    option, own = "keep" if rule.keeps else "drop", [change for change in changes if change.url == url]
    # One block of one page is just what was asked for, however long it is.
    harm = next(harms(rule, changes, own, words), "") if len(changes) + len(blocks) > 2 else ""
    unlike = dict[str, Change]()
    for change in sorted(changes, key=lambda change: (change.url == url, -change.words)):
        unlike.setdefault(change.excerpt, change)
    return Offer(
        option,
        rule.selector,
        worded=is_xpath(rule.selector),
        blocks=blocks,
        pages=len(changes),
        words=sum(change.words for change in changes),
        examples=[(change.url, change.words, change.excerpt) for change in unlike.values()][:_EXAMPLES],
        harm=harm,
        line="" if harm else _line(option, [rule.selector]),
    )


def _line(key: str, value: Sequence[str]) -> str:
    """What cannot be seen is escaped, since it might not survive being copied."""
    text = json.dumps(value, ensure_ascii=False)
    return f"{key} = " + "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
