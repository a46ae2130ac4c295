"""Makes up small, plain sites. Public data sets have almost none, and a model must not stumble over an easy page."""

import re
from collections.abc import Callable
from random import Random

from crawler.tools.training.corpus import Sample
from crawler.tools.training.practice.filler import Filler

_PAGES = 3

_MENU = "Home|About|Contact|Blog|News|Products|Docs|Shop|Archive|Help|Log in|Services|About us|Privacy"
_FOOTERS = (
    "© 2024 Example Ltd|Copyright 2021 The Mill. All rights reserved.|Footer|Powered by a static site generator|"
    "All rights reserved|Example Inc, 12 High Street, Springfield|Made with care by the team"
)
_COOKIES = (
    "We use cookies to improve your experience. By continuing to browse you agree to our cookie policy.|"
    "This website uses cookies.|This site stores cookies on your device for analytics and advertising."
)
_PLEAS = "Subscribe to our newsletter for weekly updates.|Sign up today and get our best stories in your inbox."
_TEASERS = "Related|Most read|Popular posts|More stories|Trending now|You may also like|Latest news|Read next"
_FILTERS = "Categories|Brands|Tags|Archives|On this page|In this section|Browse|Topics"
_LABELS = ("Parameters|Arguments|Ingredients|Description", "Returns|Examples|Method|Specifications|Notes")
# By the method that writes a page's body.
_TYPES = {
    **dict.fromkeys(("_list", "_index", "_messages", "_section", "_topics"), "listing"),
    **dict.fromkeys(("_reference", "_entry", "_chapter"), "documentation"),
    **dict.fromkeys(("_thread", "_message", "_posts"), "forum"),
    "_product": "product",
    "_category": "collection",
}
_TAG = re.compile(r"</?(?:a|b|em|code|span)\b[^>]*>|(<[^>]*>)")


class PracticeSite:
    """A template, and pages of one kind in it. Whatever passes through ``_gold`` is a page's content."""

    def __init__(self, number: int) -> None:
        self.host, self.random = f"site{number}.example", Random(number)
        self.filler = filler = Filler(self.random)
        self.name, self.style = filler.words(1, 2), self.random.choice(["tags", "tags", "classes", "bare"])
        self.sentences = self.random.choice([1, 1, 2, 3, 5])
        self.labels = [filler.label(label) for label in (*_LABELS, "Name|Size", "Type|Value", "Posted by", _TEASERS)]
        self.content: list[str] = []
        #: A site's lists draw on one stock, so they have entries in common.
        self.stock = [self.random.random() for _ in range(self.random.choice([9, 14, 60]))]

    def samples(self) -> list[Sample]:
        kinds = {self._note: 4, self._article: 7, self._list: 3, self._thread: 2, self._index: 1, self._reference: 1}
        (body,) = self.random.choices(list(kinds), list(kinds.values()))
        has_comments = body in (self._note, self._article) and self._chance(0.25)
        has_teasers = body in (self._note, self._article) and self._chance(0.35)
        frame, samples = self._frame(), []
        for number in range(_PAGES):
            self.content, title = [], self.filler.words(1, 6)
            parts = {
                "TITLE": title,
                "BODY": body(),
                "COMMENTS": self._comments() if has_comments else "",
                "TEASERS": self._teasers() if has_teasers else "",
                "LINKS": self._links(3, 30),
            }
            url = f"http://{self.host}/{number}.html" if self._chance(0.5) else None
            samples.append(self._sample(frame.format_map(parts), url, body))
        return samples

    def _sample(self, html: str, url: str | None, body: Callable[[], str]) -> Sample:
        kind = "collection" if body == self._list and 'class="price"' in html else _TYPES.get(body.__name__, "article")
        return Sample(html, url, self.host, "\n".join(self.content), page_type=kind)

    def _frame(self) -> str:
        filler, some = self.filler, self._some
        links = [f'<a href="/{i}">{filler.label(_MENU)}</a>' for i in range(self.random.randint(1, 7))]
        menu = f"<ul><li>{'<li>'.join(links)}</ul>" if self._chance(0.5) else self._pick(" ", " | ").join(links)
        logo = self._pick(f'<a href="/">{self.name}</a>', f"<p>{self.name}</p>", f"<h2>{self.name}</h2>")
        banner = logo + some(0.4, f"<p>{filler.words(3, 9)}</p>")
        top = some(0.4, self._box("header", "header|masthead|top", banner))
        top += some(0.9, self._box("nav", "nav|menu|navbar", menu))
        plain = self.style == "bare"
        promo = f"<p>{filler.label(_PLEAS) if self._chance(0.7 if plain else 0.3) else filler.sentences(3)}</p>"
        side = some(
            0.3, self._box("aside", "sidebar|promo|widget", some(0.5, f"<h3>{filler.words(1, 2)}</h3>") + promo)
        )
        if not plain and self._chance(0.3):
            choices = some(0.8, f"<h3>{filler.label(_FILTERS)}</h3>") + "{LINKS}"
            side += self._box(self._pick("aside", "nav"), "sidebar|widget|widget categories|filters|sidenav", choices)
        notice = f"<p>{filler.label(_COOKIES)}</p>" + some(0.6, f"<button>{filler.label('Accept|OK|Got it')}</button>")
        name = self._pick("cookie-banner", "cookie-notice", "cookie-consent", "consent", "cookies", "gdpr")
        notice = some(0.2, f'<div {self._pick("id", "class")}="{name}">{notice}</div>')
        imprint = (
            filler.label(_FOOTERS) + some(0.3, f" {links[0]}") + some(0.2 * (not plain), f" {filler.sentences(2)}")
        )
        foot = some(0.85, self._box("footer", "footer|site-footer|foot", self._pick(imprint, f"<p>{imprint}</p>")))
        main = some(0.85, "<h1>{TITLE}</h1>") + self._standing_text(0.1) + "{BODY}" + self._standing_text(0.25)
        main = self._box("article", "post|entry|article", main) if self._chance(0.4) else main
        main += (inside := self._pick("", "{COMMENTS}", "{COMMENTS}{TEASERS}"))
        main = self._box("main", "content|main|page", main) if self._chance(0.7) else main
        main += "{COMMENTS}{TEASERS}".removeprefix(inside)
        head = some(0.8, f"<title>{self._pick('{TITLE}', '{TITLE} | ' + self.name, self.name)}</title>")
        middle = self._pick(main + side, main + side, side + main) + self._standing_text(0.15)
        if plain and self._chance(0.4):
            middle = f"<table><tr><td>{some(0.6, f'<b>{filler.words(1, 2)}</b>')}{{LINKS}}{side}<td>{main}</table>"
        return head + self._pick(notice + top + middle + foot, top + middle + foot + notice)

    def _standing_text(self, chance: float) -> str:
        """A note that reads like any paragraph, so that only the site's other pages give it away."""
        return self._some(chance, self._pick("<p>{}</p>", "<div><p>{}</p></div>").format(self.filler.sentences(2)))

    def _note(self) -> str:
        if self._chance(0.15):
            return self._gold(f"<p>{self.filler.words(1, 5)}</p>")
        return self._gold(self._several(1, 3, self._paragraph))

    def _article(self) -> str:
        opening, close = self._several(1, 3, self._paragraph), self._some(0.5, self._paragraph())
        return self._gold(opening + self._several(1, self.random.choice([1, 7]), self._element) + close)

    def _reference(self) -> str:
        first, second, name, kind = self.labels[:4]
        rows = self._several(1, 4, lambda: f"<tr><td>{self.filler.words(1, 1)}<td>{self.filler.words(1, 7)}")
        table = f"<table><tr><th>{name}<th>{kind}{rows}</table>"
        return self._gold(f"{self._paragraph()}<h2>{first}</h2>{table}<h2>{second}</h2>{self._element()}")

    def _thread(self) -> str:
        site = Random(self.host)
        name = site.choice(["post", "message", "reply", "forum-post", "comment"])
        outer = site.choice(["thread", "topic", "forum-thread", "forum" if name == "comment" else "posts"])
        byline = site.choice(["author", "meta", "info", "submitted", "postinfo"])

        def post() -> str:
            head = f'<div class="{byline}">{self.labels[4]} {self.filler.words(1, 1)}</div>'
            body = self._several(1, 3, lambda: self._pick(self._paragraph(), f"<p>{self.filler.words(1, 6)}</p>"))
            return f'<div class="{name}">{head}<div class="body">{body}</div></div>'

        return self._gold(f'<div class="{outer}">{self._several(1, 7, post)}</div>')

    def _list(self) -> str:
        site = Random(self.host)
        tag, heading, is_shop = (
            site.choice(["li", "div", "article"]),
            site.choice(["h2", "h3", "h4"]),
            site.random() < 0.6,
        )
        name = site.choice(["product", "product-card", "card", "item"] if is_shop else ["item", "post", "entry"])
        price = site.choice(["${}.00", "€{}", "£{}.99", "{},50 €"])

        def entry(seed: float) -> str:
            filler = self.filler.seeded(seed)
            link = f'<{heading} class="title"><a href="/{seed}">{filler.words(2, 6)}</a></{heading}>'
            cost = f'<span class="price">{price.format(int(99 * seed) + 1)}</span>'
            body = cost if is_shop else f"<p>{filler.sentences(self.sentences)}</p>"
            return f'<{tag} class="{name}"><img src="a.png"><div>{link}{body}</div></{tag}>'

        entries = "".join(map(entry, self.random.sample(self.stock, self.random.choice([1, 2, 2, 3, 4, 6, 8]))))
        outer = "ul" if tag == "li" else "div"
        return self._gold(f"{self._some(0.25, self._paragraph())}<{outer}>{entries}</{outer}>")

    def _index(self) -> str:
        sections = self._several(
            1, 3, lambda: self._some(0.7, f"<h2>{self.filler.words(1, 3)}</h2>") + self._links(2, 9)
        )
        return self._gold(self._some(0.6, self._paragraph()) + sections)

    def _links(self, least: int, most: int) -> str:
        return f"<ul>{self._several(least, most, lambda: f'<li><a href=/to>{self.filler.words(1, 4)}</a></li>')}</ul>"

    def _paragraph(self) -> str:
        words = self.filler.words(1, 3)
        inline = self._pick(f'<a href="/more">{words}</a>', f"<b>{words}</b>", f"<em>{words}</em>")
        return (
            f"<p>{self._some(0.25, f'{self.filler.words(1, 5)} {inline} ')}{self.filler.sentences(self.sentences)}</p>"
        )

    def _element(self) -> str:
        words = self.filler.words
        return self._pick(
            *[self._paragraph()] * 4,
            f"<h2>{words(1, 4)}</h2>{self._paragraph()}",
            f"<ul>{self._several(2, 4, lambda: f'<li>{words(1, 5)}</li>')}</ul>",
            f"<ol>{self._several(2, 4, lambda: f'<li>{words(1, 9)}</li>')}</ol>",
            f"<blockquote>{self._paragraph()}</blockquote>",
            f"<pre><code>{words(1, 1).lower()} = f({self.random.randint(0, 99)})</code></pre>",
            f"<table>{self._several(2, 4, lambda: f'<tr><td>{words(1, 2)}<td>{self.random.randint(1, 999)}')}</table>",
            f"<dl><dt>{words(1, 2)}<dd>{words(2, 9)}</dl>",
            f'<figure><img src="a.png"><figcaption>{words(2, 7)}</figcaption></figure>',
            f"<details><summary>{words(2, 6)}</summary>{self._paragraph()}</details>",
            f'<div class="tab-pane" role="tabpanel">{self._paragraph()}</div>',
            f'<p><a href="/next">{words(1, 4)}</a> {words(1, 6)}</p>',
            f"<div>{self.filler.sentences(self.sentences)}</div>",
            *[self._widget()] * 5,
        )

    def _widget(self) -> str:
        """What authors set between paragraphs, and does not read like prose."""
        words, several, number = self.filler.words, self._several, self.random.randint
        head = f"<caption>{words(2, 6)}</caption>" * self._chance(0.5) + f"<tr><th>{words(1, 1)}<th>{words(1, 1)}"
        question = self._pick('<a href="#q">{}?</a>', "<h3>{}?</h3>", "<b>{}?</b>")
        item = self._pick("<li>{}</li>", "<li><p>{}</p></li>")
        amount = self._pick("<li>{} {}</li>", '<label><input type="checkbox"> {} {}</label><br>')
        amounts = several(3, 7, lambda: amount.format(number(1, 500), words(1, 3).lower()))
        return self._pick(
            several(2, 4, lambda: f"<div><div>{words(1, 3)}</div><div>{number(1, 99)} {words(1, 1)}</div></div>"),
            f"<table>{head}{several(2, 4, lambda: f'<tr><td>{words(1, 2)}<td>{number(1, 999)}')}</table>",
            several(
                2,
                4,
                lambda: (
                    f'<div class="panel"><div>{question.format(words(3, 7))}</div><div>{self._paragraph()}</div></div>'
                ),
            ),
            several(
                2, 4, lambda: f"<div><div><time>{number(8, 20)}:{number(10, 59)}</time></div>{self._paragraph()}</div>"
            ),
            f"<h3>{words(1, 3)}</h3><ol>{several(3, 7, lambda: item.format(f'<a href=/g>{words(3, 7)}</a>'))}</ol>",
            f"<h2>{words(1, 2)}</h2><ul>{several(2, 4, lambda: item.format(words(2, 3)))}</ul>",
            f'<div class="ingredients"><h2>{words(1, 1)}</h2><div>{amounts}</div></div>',
            f'<div class="caption"><img src="a.png"><p>{words(1, 1)} {number(1, 9)}: {words(4, 9)}</p></div>',
        )

    def _comments(self) -> str:
        tag = self._pick("li", "div", "article")
        byline = self._pick("", '<div class="comment-author">{}</div>', "<b>{}</b>")
        entries = self._several(
            1, 4, lambda: f'<{tag} class="comment">{byline.format(self.filler.words(1, 2))}{self._paragraph()}</{tag}>'
        )
        heading = self._some(0.7, f"<h2>{self.filler.label('Comments|3 comments|Responses')}</h2>")
        entries = f'<ol class="comment-list">{entries}</ol>' if tag == "li" else entries
        return f'<section {self._pick("id", "class")}="comments">{heading}{entries}</section>'

    def _teasers(self) -> str:
        blurbs = self.style != "bare" and self._chance(0.5)

        def teaser() -> str:
            link = f'<a href="/{self.random.random()}">{self.filler.words(3, 9)}</a>'
            return f"<li><h4>{link}</h4>{self._paragraph()}</li>" if blurbs else f"<li>{link}</li>"

        entries = f"<h3>{self.labels[5]}</h3><ul>{self._several(2, 6, teaser)}</ul>"
        return self._box("aside", "related|teasers|most-read|sidebar|trending", entries)

    def _box(self, tag: str, names: str, inner: str) -> str:
        if self.style == "tags":
            return f"<{tag}>{inner}</{tag}>"
        name = f' class="{self._pick(*names.split("|"))}"' if self.style == "classes" else ""
        return f"<div{name}>{inner}</div>"

    def _gold(self, html: str) -> str:
        self.content.append(_TAG.sub(lambda tag: "\n" if tag[1] else "", html))
        return html

    def _several(self, least: int, most: int, make: Callable[[], str]) -> str:
        return "".join(make() for _ in range(self.random.randint(least, most)))

    def _some(self, chance: float, html: str) -> str:
        return html if self._chance(chance) else ""

    def _pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def _chance(self, chance: float) -> bool:
        return self.random.random() < chance
