"""Pours each page of an old site into its template."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from xml.parsers import expat

from markupsafe import Markup

from crawler.core.content.selection import Selection
from crawler.core.errors import PageError
from crawler.core.metadata.merge import read_metadata
from crawler.core.text.words import tokens
from crawler.tools.migration.cut import Cut, by_content_step, by_rules, share_outside
from crawler.tools.migration.fragments import FragmentCopier
from crawler.tools.migration.head import head_of, language_of
from crawler.tools.migration.index import MigratedPage, write_index
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.migration.links import LinkMap, PageLinks, anchors_linked
from crawler.tools.migration.markdown import to_markdown
from crawler.tools.migration.markup import Node, legible, text_of, to_html
from crawler.tools.migration.paths import source_name
from crawler.tools.migration.rules import Group, Rules
from crawler.tools.migration.site import OldPage, Record, Site
from crawler.tools.migration.target import Target
from crawler.tools.migration.templates import PageTemplate, load_template
from crawler.tools.rules.tree import RuleTree

# A page that keeps less than this share of the content step's words is listed for review.
_REVIEW_BELOW = 0.9


@dataclass(frozen=True, slots=True)
class Outcome:
    entries: list[MigratedPage]
    assets: int
    redirects: dict[str, str]


class Migration:
    """``template`` is for the pages to which the rules give none."""

    def __init__(self, site: Site, rules: Rules, target: Target, template: str, *, xhtml: bool) -> None:
        self._site, self._rules, self._target, self._default, self._xhtml = site, rules, target, template, xhtml
        names = {template, *rules.templates.values(), *(group.template for group in rules.groups)}
        self._templates = {name: load_template(name) for name in names if name}
        self._atlas = LinkMap(site.origin, site.digests, lambda path, asset: target.write(path, asset.content))
        self._anchors: set[str] = set()
        self._furnished: set[str] = set()

    def run(self) -> Outcome:
        for record in self._site.records():
            with suppress(PageError):
                self._anchors.update(anchors_linked(self._site.open(record).page.source))
        entries = [self._try(record) for record in self._site.records()]
        redirects = self._atlas.redirects()
        write_index(self._target, entries, redirects)
        self._target.finish()
        return Outcome(entries, self._atlas.assets, redirects)

    def _try(self, record: Record) -> MigratedPage:
        try:
            return self._migrate(self._site.open(record))
        except PageError as error:
            return MigratedPage(record["url"], review=[("unreadable", str(error))])

    def _migrate(self, old: OldPage) -> MigratedPage:
        url, judged, document = old.record["url"], old.judged, old.page.document
        entry = MigratedPage(url, review=[("unresolved-include", directive) for directive in old.unresolved])
        group, cut = self._cut(judged, entry)
        links, path = PageLinks(self._atlas, document, url), self._atlas.path_of(url)
        content = FragmentCopier(document, cut, links, self._anchors).copy()
        entry.title = legible(cut.title)
        _count_words(entry, judged, content)
        template = self._templates[self._rules.template_of(path, group) or self._default]
        # A server sends a file with this name as XML.
        xhtml = self._xhtml or path.lower().endswith(".xhtml")
        written = to_markdown(content) if template.is_markdown else to_html(content, xhtml=xhtml).strip()
        page = template.render(
            _described(old)
            | {"content": Markup(written), "head": Markup(head_of(document, links, xhtml=xhtml))}
            | {"title": entry.title, "group": entry.group, "url": url, "path": path, "root": "../" * path.count("/")}
            | {"xhtml": xhtml}
        )
        if xhtml and not template.is_markdown and (fault := _xml_fault(page)):
            entry.review.append(("not-well-formed", fault))
        entry.new, entry.missing = source_name(path) if template.is_markdown else path, list(links.missing)
        self._furnish(template)
        self._target.write(entry.new, page)
        return entry

    def _cut(self, judged: JudgedPage, entry: MigratedPage) -> tuple[Group | None, Cut]:
        tree = RuleTree(judged.document)
        if group := self._rules.group_of(judged, tree):
            entry.group, cut = group.name, by_rules(judged, tree, group.selectors)
            held = 1 - share_outside(judged, cut)
            if cut.fragments and held >= self._rules.rescue_below:
                entry.method = "rules"
                return group, cut
            entry.review.append(
                ("lost-text", f"the group's rules found {held if cut.fragments else 0:.0%} of the text")
            )
        else:
            entry.review.append(("no-group", ""))
        entry.method = "content-step"
        return group, by_content_step(judged, tree, group.selectors if group else None)

    def _furnish(self, template: PageTemplate) -> None:
        for path in template.companions.keys() - self._furnished:
            self._target.write(path, template.companions[path], replace=False)
            self._furnished.add(path)


def _count_words(entry: MigratedPage, judged: JudgedPage, content: list[Node]) -> None:
    wanted = Counter(word for index in judged.kept for word in tokens(judged.document.blocks[index].text))
    arrived = wanted & Counter(tokens(f"{entry.title}\n{text_of(content)}"))
    entry.words = wanted.total()
    entry.share = arrived.total() / entry.words if entry.words else 1.0
    if entry.share < _REVIEW_BELOW and entry.method == "rules":
        entry.review.append(("lost-text", f"{entry.words - arrived.total()} words did not arrive"))


def _described(old: OldPage) -> dict[str, Any]:
    """Give what a page says of itself. A record has it only if its profile had the steps."""
    record, judged, document = old.record, old.judged, old.page.document
    blocks = [document.blocks[index] for index in sorted(judged.kept)]
    metadata = (
        record.get("metadata")
        or read_metadata(
            document, record["url"], Selection([block.index for block in blocks], [], 0.0, headline=judged.headline)
        )[0]
    )
    keywords = ",".join(e.get("content") for e in document.find("meta") if e.get("name").lower() == "keywords")
    direction = document.root.get("dir").lower()
    return {
        "metadata": {key: legible(value) if isinstance(value, str) else value for key, value in metadata.items()},
        "language": language_of(document) or record.get("language"),
        "direction": direction if direction in ("ltr", "rtl") else None,
        "keywords": [word.strip() for word in legible(keywords).split(",") if word.strip()],
    }


def _xml_fault(page: str) -> str | None:
    try:
        expat.ParserCreate().Parse(page.encode("utf-8", "replace"), True)
    except expat.ExpatError as error:
        return str(error)
    return None
