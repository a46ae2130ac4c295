"""Teaches a folder's layouts from examples, and measures what the rules do to its pages."""

from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from crawler.core.content.rules import LayoutRules, apply_rules
from crawler.core.content.selection import KEPT
from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.core.text.words import count_words
from crawler.core.validation import Strings, Trimmed
from crawler.store.ledger.parts import replace_file
from crawler.store.records.reader import records
from crawler.store.replay import Record, Replay
from crawler.tools.rules.catalog import Layout, host_of, some, sort_into_layouts
from crawler.tools.rules.examples import Example, read_examples
from crawler.tools.rules.profile import profile_text, table_for, was_taught
from crawler.tools.rules.rules import Sample, learn_rules
from crawler.tools.rules.selectors import conditions

# Of a larger site, so many pages are looked at.
_MAX_PAGES = 3000
# Rules are tried on so many of a layout's other pages, whose trees are in memory together.
_OTHERS = 30
# A page is gutted if it loses this share of its words, and is not just a line or two.
_GUTTED, _GUTTED_WORDS = 0.5, 20
# An example that is still wrong by this share of its words is reported.
_UNMET = 0.05


@dataclass(slots=True)
class Effect:
    #: The pages of the examples' hosts, and those of them that were looked at.
    pages: int
    tried: int = 0
    changed: int = 0
    words_added: int = 0
    words_removed: int = 0
    #: Each page's URL, and its words before and after.
    gutted: list[tuple[str, int, int]] = field(default_factory=list)
    #: The examples that the rules cannot get right, each with the number of words that stay wrong.
    unmet: list[tuple[str, int]] = field(default_factory=list)


def is_gutted(had: int, lost: int) -> bool:
    return lost > max(_GUTTED * had, _GUTTED_WORDS)


def teach(out: Path, examples_file: Path, to: Path) -> tuple[list[tuple[Layout, LayoutRules]], Effect]:
    with closing(Replay(out)) as replay:
        if "content" not in replay.profile.get("pipelines", ()):
            raise SitemillError(f"{out} was written with no content step, so there is nothing to teach")
        if to.exists() and not was_taught(to):
            raise SitemillError(f"{to} exists already, and is not a profile that teach wrote: name a new file")
        teacher = _Teacher(replay, examples_file)
        taught = list(teacher.layouts())
        by_site: dict[str, list[LayoutRules]] = {}
        for _, rules in taught:
            if rules.keep or rules.drop:
                by_site.setdefault(table_for(replay, rules.examples[0]), []).append(rules)
        effect = teacher.effect(by_site)
        try:
            replace_file(to, [profile_text(replay, by_site, to).encode(errors="replace")])
        except OSError as error:
            raise SitemillError(f"cannot write {to}: {error.strerror}") from None
    return taught, effect


class _Teacher:
    def __init__(self, replay: Replay, examples_file: Path) -> None:
        self._replay = replay
        # All that a page is replayed from. The rest of a record is large.
        keys = ("url", "warc", "template")
        self._records: dict[str, Record] = {r["url"]: {key: r.get(key) for key in keys} for r in records(replay.out)}
        self._examples = {example.url: example for example in read_examples(examples_file, self._records)}
        self._samples = {url: self._sample(example) for url, example in self._examples.items()}
        hosts = set(map(host_of, self._examples))
        self._of_hosts = [url for url in self._records if host_of(url) in hosts]
        self._urls = sorted({*some(self._of_hosts, _MAX_PAGES), *self._examples})

    def layouts(self) -> Iterator[tuple[Layout, LayoutRules]]:
        layouts = sort_into_layouts((page["url"], page.document) for page in self._pages(self._urls, judged=False))
        for layout in layouts:
            if urls := [url for url in layout.urls if url in self._examples]:
                examples = [self._samples[url] for url in urls]
                others = self._pages(some([url for url in layout.urls if url not in urls], _OTHERS))
                rules = learn_rules(examples, list(map(Sample, others)))
                strangers = [other for other in layouts if other is not layout and other.host == layout.host]
                when, unless = conditions(layout, [sample.document for sample in examples], strangers)
                keep, drop = (tuple(rule.selector for rule in rules if rule.keeps is way) for way in (True, False))
                yield layout, LayoutRules(layout.name, *map(_strings, (urls, when, unless, keep, drop)))

    def effect(self, by_site: dict[str, list[LayoutRules]]) -> Effect:
        effect = Effect(len(self._of_hosts))
        for page in self._pages(self._urls):
            assert page.selection is not None
            url, reasons, before = page["url"], page.selection.reasons[:], set(page.selection.kept)
            apply_rules(page.document, reasons, by_site.get(table_for(self._replay, url), ()), (), ())
            headline = {page.selection.headline}
            after = {index for index, reason in enumerate(reasons) if reason in KEPT} - (headline - before)
            had, added, removed = (_words(page, blocks) for blocks in (before, after - before, before - after))
            effect.tried += 1
            effect.changed += after != before
            effect.words_added += added
            effect.words_removed += removed
            if sample := self._samples.get(url):
                right = {index for index, label in enumerate(sample.labels) if label}
                if (wrong := _words(page, (right ^ after) - headline)) > _UNMET * _words(page, right):
                    effect.unmet.append((url, wrong))
            elif is_gutted(had, removed - added):
                effect.gutted.append((url, had, had + added - removed))
        return effect

    def _sample(self, example: Example) -> Sample:
        try:
            self._replay.judge(page := self._replay.page(self._records[example.url]), self._records[example.url])
        except PageError as error:
            raise SitemillError(f"{example.place}: {example.url} cannot be read from the archive: {error}") from None
        return Sample(page, example.labels(page))

    def _pages(self, urls: Collection[str], *, judged: bool = True) -> Iterator[Page]:
        """Yield those that can be read."""
        for record in map(self._records.__getitem__, urls):
            with suppress(PageError):
                page = self._replay.page(record)
                _ = self._replay.judge(page, record) if judged else page.document
                yield page


def _words(page: Page, blocks: Collection[int]) -> int:
    return sum(count_words(page.document.blocks[index].text) for index in blocks)


def _strings(values: Collection[str]) -> Strings:
    return tuple(map(Trimmed, values))
