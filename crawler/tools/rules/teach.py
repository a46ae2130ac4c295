"""Teaches a folder's layouts from examples, and measures what the rules do to its pages."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from crawler.core.content.rules import LayoutRules, apply_rules
from crawler.core.content.selection import KEPT
from crawler.core.documents.marks import is_converted
from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.core.text.words import count_words
from crawler.core.validation import Strings, Trimmed
from crawler.store.ledger.parts import replace_file
from crawler.store.records.reader import records
from crawler.store.replay import Record, Replay
from crawler.tools.rules.catalog import (
    Layout,
    all_selectors,
    binding_of,
    host_of,
    layout_name,
    some,
    sort_into_layouts,
    with_variants,
)
from crawler.tools.rules.examples import Example, read_examples
from crawler.tools.rules.learning import Lesson, learn_rules
from crawler.tools.rules.pages import readable
from crawler.tools.rules.profile import profile_text, was_taught
from crawler.tools.rules.trial import PageSample, is_gutted, own_lists

# Of a larger site, so many pages are looked at.
_MAX_PAGES = 3000
# Rules are tried on so many of a layout's other pages, whose trees are in memory together, and on so many of the
# pages that no selector tells from them.
_OTHERS, _STRANGERS = 30, 10


@dataclass(slots=True)
class Outcome:
    layouts: list[tuple[Layout, LayoutRules]] = field(default_factory=list)
    #: What is wrong with each example that was left out.
    faults: list[str] = field(default_factory=list)
    #: By an example's URL and by the reason, the texts of the blocks that the rules leave wrong.
    unmet: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))
    #: The pages of the examples' sites, and those of them that were looked at.
    pages: int = 0
    tried: int = 0
    changed: int = 0
    words_added: int = 0
    words_removed: int = 0
    #: Each page's URL, and its words before and after.
    gutted: list[tuple[str, int, int]] = field(default_factory=list)


def teach(out: Path, examples_file: Path, to: Path) -> Outcome:
    """A bad example is left out. Only if all are bad is that an error, and nothing is written."""
    with closing(Replay(out)) as replay:
        if "content" not in replay.profile.get("pipelines", ()):
            raise SitemillError(f"{out} was written with no content step, so there is nothing to teach")
        if to.exists() and not was_taught(to):
            raise SitemillError(f"{to} exists already, and is not a profile that teach wrote: name a new file")
        teacher = _Teacher(replay, examples_file)
        by_site = teacher.learn()
        teacher.measure(by_site)
        try:
            replace_file(to, [profile_text(replay, by_site, teacher.sites, to).encode(errors="replace")])
        except OSError as error:
            raise SitemillError(f"cannot write {to}: {error.strerror}") from None
    return teacher.outcome


class _Teacher:
    def __init__(self, replay: Replay, examples_file: Path) -> None:
        self._replay = replay
        # All that a page is replayed from. The rest of a record is large.
        keys = ("url", "warc", "template")
        self._records: dict[str, Record] = {r["url"]: {key: r.get(key) for key in keys} for r in records(replay.out)}
        self.sites, self._lessons = set(map(host_of, self._records)), dict[str, Lesson]()
        examples, faults = read_examples(examples_file, self._records)
        for example in examples:
            try:
                self._lessons[example.url] = self._lesson(example)
            except SitemillError as error:
                faults.append(f"{example.line}: {error}")
        if not self._lessons:
            raise SitemillError("\n".join(faults))
        hosts = set(map(host_of, self._lessons))
        urls = [url for url in self._records if host_of(url) in hosts]
        self._urls = sorted({*some(urls, _MAX_PAGES), *self._lessons})
        self.outcome = Outcome(faults=faults, pages=len(urls))

    def learn(self) -> dict[str, list[LayoutRules]]:
        """Give the layouts that have any rules, by site."""
        pages = (page for page in self._pages(self._urls, judged=False) if not is_converted(page.document))
        layouts = with_variants(sort_into_layouts((self._records[page["url"]], page.document) for page in pages))
        by_site = defaultdict(list)
        for layout in layouts:
            if not self._lessons.keys().isdisjoint(layout.urls):
                self.outcome.layouts.append((layout, rules := self._learn(layout, layouts)))
                if rules.keep or rules.drop:
                    by_site[layout.host].append(rules)
        return by_site

    def measure(self, by_site: dict[str, list[LayoutRules]]) -> None:
        """Apply the rules as a crawl will."""
        outcome = self.outcome
        for page in self._pages(self._urls):
            assert page.selection is not None
            url, reasons, before = page["url"], page.selection.reasons[:], set(page.selection.kept)
            if not is_converted(page.document):
                apply_rules(page.document, reasons, by_site.get(host_of(url), ()), *own_lists(self._replay, url))
            headline = {page.selection.headline}
            after = {index for index, reason in enumerate(reasons) if reason in KEPT} - (headline - before)
            had, has, stays = (_words(page, blocks) for blocks in (before, after, before & after))
            outcome.tried += 1
            outcome.changed += after != before
            outcome.words_added += has - stays
            outcome.words_removed += had - stays
            if lesson := self._lessons.get(url):
                count = sum(len(rules.keep + rules.drop) for _, rules in outcome.layouts if url in rules.examples)
                for text, cause in lesson.unmet(after, count):
                    outcome.unmet[url, cause].append(text)
            elif is_gutted(had, had - has):
                outcome.gutted.append((url, had, has))

    def _learn(self, layout: Layout, layouts: list[Layout]) -> LayoutRules:
        urls = [url for url in layout.urls if url in self._lessons]
        lessons = [self._lessons[url] for url in urls]
        binding = binding_of(layout, [lesson.sample.document for lesson in lessons], layouts)
        alike = (one for one in layouts if one.host == layout.host and any(map(binding.holds, one.selectors)))
        strangers = [url for one in alike if one is not layout for url in one.urls]
        own = [url for url in layout.urls if url not in urls]
        pages = self._pages([*some(own, _OTHERS), *some(strangers, _STRANGERS)])
        others = [PageSample.of(self._replay, page) for page in pages if binding.holds(all_selectors(page.document))]
        rules = learn_rules(lessons, others)
        keep, drop = ([rule.selector for rule in rules if rule.keeps is way] for way in (True, False))
        name = layout_name(self._records[urls[0]]) or layout.name
        return LayoutRules(name, *map(_strings, (urls, *binding, keep, drop)))

    def _lesson(self, example: Example) -> Lesson:
        try:
            self._replay.judge(page := self._replay.page(self._records[example.url]), self._records[example.url])
        except PageError as error:
            raise SitemillError(f"{example.url} cannot be read from the archive: {error}") from None
        if is_converted(page.document):
            raise SitemillError(f"{example.url} is a document, and a layout's rules hold only for web pages")
        return Lesson(PageSample.of(self._replay, page), example.said_of(page), is_whole=not example.marks)

    def _pages(self, urls: Iterable[str], *, judged: bool = True) -> Iterator[Page]:
        return readable(self._replay, map(self._records.__getitem__, urls), judged=judged)


def _words(page: Page, blocks: Collection[int]) -> int:
    return count_words("\n".join(page.document.blocks[index].text for index in blocks))


def _strings(values: Collection[str]) -> Strings:
    return tuple(map(Trimmed, values))
