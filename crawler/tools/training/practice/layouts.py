"""Makes up sites with several layouts: mailing lists, news portals and manuals.

Public data sets have a page or two of each host. These show what a layout's pages have in common and what they do not.
"""

import json
from collections.abc import Callable
from random import Random

from crawler.tools.training.corpus import Sample
from crawler.tools.training.practice.plain import PracticeSite

# The pages of a site's first layout, and of each other.
_PAGES, _OTHER_PAGES = 6, 3

_MORE_NEWS = "Most read|More stories|Latest news|Related articles|Recommended|Top stories|Read more"
_READ_ON = "Read more|Continue reading|More »|Read the full story"
_SHARING = "Share|Tweet|Email|Print|Share this article|Copy link"
_SECTIONS = "Parameters|Returns|Example|See also|Description|Notes|Syntax|Errors|Return value|Usage"
_STEPS = ("Previous message|Prev by Date|Previous by thread", "Next message|Next by Date|Next in thread")


class LayoutSite(PracticeSite):
    """Whatever passes through ``_fixed`` is the same on every page that has it."""

    def samples(self) -> list[Sample]:
        self._known: dict[str, str] = {}
        layouts, frame, samples = self._layouts(), self._frame(), []
        if self._message in layouts and self._chance(0.8):
            frame = "<title>{TITLE}</title><h1>{TITLE}</h1>{BODY}"
        elif self._chance(0.4):
            frame += self._part("testimonials|reviews|about|usp", self._several(1, 9, self._paragraph))
        for number, layout in enumerate([layouts[0]] * _PAGES + layouts[1:] * _OTHER_PAGES):
            self.content, self.title = [], self.filler.words(2, 7)
            links, body = self._fixed("links", lambda: self._links(3, 30)), layout()
            around = frame.replace("<h1>{TITLE}</h1>", "") if "<h1>" in body else frame
            html = around.format(TITLE=self.title, BODY=body, COMMENTS="", TEASERS="", LINKS=links)
            samples.append(self._sample(html, f"http://{self.host}/{number}.html", layout))
        return samples

    def _layouts(self) -> list[Callable[[], str]]:
        choices: list[list[Callable[[], str]]] = [
            [self._message, self._messages],
            [self._story, self._section, self._article],
            [self._story, self._section],
            [self._section, self._story],
            [self._entry, self._index],
        ]
        return self.random.choice(choices)

    def _story(self) -> str:
        filler, part, gold = self.filler, self._part, self._gold
        byline = f"{self._label('By|Written by|Posted by')} <a href=/by>{filler.words(2, 2)}</a> {self._date()}"
        byline = self._maybe_gold("byline", part("byline|meta|post-meta", byline))
        body = [gold(self._paragraph() + self._element()) for _ in range(self.random.choice([1, 1, 2, 4, 7]))]
        if self._trait("inset", 0.3):
            body.insert(len(body) // 2 + 1, self._standing("plea", 1, "newsletter|cta|promo", self._long_notice))
        body += [gold(self._ending())] if self._chance(0.4) else []
        plea = self._standing("closing", 0.5, "support|disclaimer|note|subscribe", self._long_notice)
        bio = self._if("bio", 0.4, lambda: part("author-box|bio", self._teaser(self.random.choice(self.stock[:3]))))
        tags = self._if("tags", 0.5, lambda: part("tags|topics", self._label("Tags|Filed under") + self._links(1, 4)))
        steps = self._if("steps", 0.4, lambda: part("post-navigation|pager", self._neighbours()))
        more = self._if("more", 0.8, lambda: self._shelf(_MORE_NEWS, "related|more|trending|rail", self._teaser))
        text = part("article-body|entry-content|story-text", "".join(body))
        return part("story|single|article-page", byline + self._share() + text + plea + tags + bio + steps) + more

    def _section(self) -> str:
        teasers = "".join(self._teaser(seed, True) for seed in self._some_stock(2, 9))
        more = self._if("more", 0.5, lambda: self._shelf(_MORE_NEWS, "related|more|trending|rail", self._teaser))
        return self._part("archive|section-front|blog-list", self._part("posts|stream|river", teasers)) + more

    def _message(self) -> str:
        filler, name = self.filler, self.filler.words(2, 2)
        sender = (
            f'<b>{name}</b> <a href="mailto:a">{name.replace(" ", ".")} at example.org</a><br><i>{self._date()}</i>'
        )
        if self._trait("headers", 0.4):
            sender = f"<ul><li><em>{self._label('From')}</em>: {name}<li><em>{self._label('Date')}</em>: {self._date()}"
            sender += f"<li><em>{self._label('Subject')}</em>: {self.title}</ul>"
        order = self._label("Messages sorted by:|Indexes:") + " "
        order += self._fixed("orders", lambda: self._some_links("[ date ]|[ thread ]|[ subject ]|[ author ]"))
        steps = f"{self._neighbours()[:-5]}<li>{order}</ul>"
        lines = [self._some(0.3, "&gt; ") + filler.sentences(2) for _ in range(self.random.choice([1, 2, 4, 9, 20]))]
        text = "\n".join([*lines, self._some(0.6, f"-- \n{name}")])
        text = f"<pre>{text}</pre>" if self._trait("plain", 0.8) else f"<div>{text}</div>".replace("\n", "<br>")
        about = self._fixed("about", lambda: f"<a href=/list>{filler.label('More information about the list')}</a>")
        top = self._maybe_gold("sender", sender) + self._if("above", 0.8, lambda: steps)
        return f"{top}<hr>{self._gold(text)}<hr>{steps}<hr>{about}"

    def _messages(self) -> str:
        words = self.filler.words
        entries = self._several(3, 20, lambda: f"<li><a href=/m>{words(2, 7)}</a> <i>{words(2, 2)}</i>")
        return f"<div>{self._fixed('views', lambda: self._links(2, 4))}</div>{self._gold(f'<ul>{entries}</ul>')}"

    def _entry(self) -> str:
        """A page of a reference, whose repeated labels and stock phrases are content."""
        filler, part = self.filler, self._part
        labels = self._fixed("labels", lambda: "|".join(filler.label(_SECTIONS) for _ in range(4))).split("|")

        def section(label: str) -> str:
            stock = self._fixed(f"phrase {label}", self._paragraph)
            return f"<h2>{label}</h2>" + self._pick(stock, *[self._element()] * 3)

        text = self._paragraph() + "".join(section(label) for label in labels if self._chance(0.9))
        text += self._some(0.5, self._ending())
        toc = "".join(f'<li><a href="#s">{label}</a>' for label in labels)
        toc = self._if("toc", 0.5, lambda: part("toc|on-this-page", f"<ul>{toc}</ul>"))
        dated = f"<p>{self._label('Last updated on|This page was last modified|Generated on')} {self._date()}</p>"
        after = self._if("dated", 0.6, lambda: dated) + self._if("steps", 0.6, self._neighbours)
        after += self._standing("feedback", 0.4, "feedback|edit-page", self._long_notice)
        return self._crumbs() + toc + self._gold(part("doc|markdown|reference|body", text)) + after

    def _ending(self) -> str:
        """What is easily lost where it ends a page."""
        words, several = self.filler.words, self._several
        code = several(3, 30, lambda: f"  {words(1, 1).lower()}({self.random.randint(0, 99)}, x[i]);\n")
        notes = several(1, 5, lambda: f'<li>{words(2, 12)} <a href="#back">↩</a>')
        return self._pick(
            f"<pre><code>{code}</code></pre>",
            f'<figure><img src="a.png"><figcaption>{words(3, 14)}</figcaption></figure>',
            several(1, 3, lambda: f"<details><summary>{words(2, 6)}</summary>{self._paragraph()}</details>"),
            f'<div class="footnotes"><hr><ol>{notes}</ol></div>',
            f"<h2>{words(1, 3)}</h2>{self._links(2, 8)}",
        )

    def _teaser(self, seed: float, is_content: bool = False) -> str:
        filler = self.filler.seeded(seed)
        text = f'<h3><a href="/{seed}">{filler.words(3, 10)}</a></h3>'
        text += self._if("blurbs", 0.7, lambda: f"<p>{filler.sentences(2)}</p>")
        day = f"{1 + int(27 * seed)} May 2024 {self._label('by')} <a href=/by>{self._value('author')}</a>"
        text += self._if("teaser dates", 0.5, lambda: self._part("meta|entry-meta|date", day))
        more = self._standing(
            "read on", 0.5, "more|read-more|btn", lambda: f"<a href=/on>{self.filler.label(_READ_ON)}</a>"
        )
        return self._part("teaser|card|post-item", f"<img src=a>{self._gold(text) if is_content else text}{more}")

    def _shelf(self, heading: str, names: str, entry: Callable[[float], str], most: int = 6) -> str:
        """Entries of the site's stock, or ones that change from page to page."""
        seeds = self._some_stock(2, most)
        seeds = [self.random.random() for _ in seeds] if self._trait("fresh", 0.55) else seeds
        title = self._if(f"{names} heading", 0.55, lambda: f"<h2>{self._label(heading)}</h2>")
        return self._part(names, f"{title}<div>{''.join(map(entry, seeds))}</div>")

    def _neighbours(self) -> str:
        links = (f"<li>{self._label(step)}: <a href=/m>{self.filler.words(2, 8)}</a>" for step in _STEPS)
        return f"<ul>{''.join(links)}</ul>"

    def _crumbs(self) -> str:
        trail = f"<a href=/>{self._label('Home')}</a> / <a href=/c>{self.filler.words(1, 2)}</a> / {self.title}"
        return self._if("crumbs", 0.6, lambda: self._part("breadcrumb|path|trail", trail))

    def _heading(self) -> str:
        return f"<h1>{self.title}</h1>"

    def _declared(self, kind: str) -> str:
        item = json.dumps({"@type": kind, "name": self.title})
        return self._if("declares", 0.6, lambda: f'<script type="application/ld+json">{item}</script>')

    def _share(self) -> str:
        return self._standing("share", 0.6, "share|social|tools", lambda: self._some_links(_SHARING))

    def _value(self, name: str) -> str:
        """A field has few values, so pages share them."""
        number = 0 if self._trait(f"one {name}", 0.25) else self.random.choice([0, 0, 0, 1, 2, 3])
        return self._fixed(f"{name} {number}", lambda: self.filler.words(1, 3))

    def _shuffled(self, key: str, *parts: str) -> str:
        return "".join(Random(f"{self.host} {key}").sample(parts, len(parts)))

    def _long_notice(self) -> str:
        heading = self._some(0.5, f"<h3>{self.filler.words(1, 4)}</h3>")
        return heading + self._several(1, 3, lambda: f"<p>{self.filler.sentences(3)}</p>")

    def _some_links(self, labels: str) -> str:
        return " ".join(f"<a href=/s>{self.filler.label(label)}</a>" for label in labels.split("|")[:4])

    def _some_stock(self, least: int, most: int) -> list[float]:
        return self.random.sample(self.stock, self.random.randint(least, min(most, len(self.stock))))

    def _date(self) -> str:
        return (
            f"{self.random.randint(1, 28)} {self._pick('Jan', 'March', 'Jul', 'Oct')} {self.random.randint(2001, 2025)}"
        )

    def _part(self, names: str, inner: str) -> str:
        """Some sites' class names say nothing, and some have none."""
        telling = self._trait("names", 0.5)
        name = self._fixed(names, lambda: self._pick(*names.split("|")) if telling else self._meaningless())
        return f'<div class="{name}">{inner}</div>' if telling or self._trait("classes", 0.7) else f"<div>{inner}</div>"

    def _meaningless(self) -> str:
        return "".join(self.random.choices("bcdfghjklmpqrstvwxz", k=5)) + self._pick("", " row", " flex", " col mt-4")

    def _standing(self, key: str, chance: float, names: str, make: Callable[[], str]) -> str:
        return self._if(key, chance, lambda: self._part(names, self._fixed(key, make)))

    def _maybe_gold(self, key: str, html: str) -> str:
        """Labels disagree on such parts."""
        return self._gold(html) if self._trait(f"{key} counts", 0.5) else html

    def _label(self, labels: str) -> str:
        return self._fixed(labels, lambda: self.filler.label(labels))

    def _if(self, key: str, chance: float, make: Callable[[], str]) -> str:
        return make() if self._trait(key, chance) else ""

    def _trait(self, key: str, chance: float) -> bool:
        return Random(f"{self.host} {key}").random() < chance

    def _fixed(self, key: str, make: Callable[[], str]) -> str:
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]
