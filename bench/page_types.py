"""Cross-validates the page types by host, and scores the posts of threads.

    python -m bench.page_types DATA [types] [posts]

A forum page is labelled by the selectors of its software, which a model wrote. Sitemill has no such selectors.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from parsel import Selector

import crawler
from bench.arguments import suite_parser
from crawler.core.content.types import model
from crawler.core.values.dates import parse_date
from crawler.tools.training.corpus import Sample, fold_of
from crawler.tools.training.types import labelled, site_samples, train, typed_pages

FOLDS = 5
_SIBLINGS = 5
# The rules for posts were written without a look at this fold of three.
_ASIDE = 2

#: By software: the selectors of a post, of its author, and of its date.
_FORUMS = {
    "Discourse": (".crawler-post:has(.creator)", ".creator [itemprop=name]::text", "time.post-time::attr(datetime)"),
    "XenForo": ("article.message[data-author]", "::attr(data-author)", "[class*=attribution] time::attr(datetime)"),
    "XenForo 1": ("ol.messageList > li[data-author]", "::attr(data-author)", ".datePermalink .DateTime::text"),
    "phpBB": ("div.post[id^=p]", "[class^=username]::text", "p.author time::attr(datetime), p.author::text"),
    "Invision": (
        "article.ipsComment, article.ipsEntry",
        ".cAuthorPane_author a ::text, .ipsEntry__username a ::text, .ipsUsername::text",
        "time::attr(datetime)",
    ),
    "Stack Exchange": (
        "#question, .answer[data-answerid]",
        ".post-signature:last-child .user-details > a::text",
        ".post-signature:last-child .relativetime::attr(title)",
    ),
    "vBulletin 3": ("table[id^=post].tborder, div.tpost[id]", "a.bigusername ::text", ".thead::text, .tcell::text"),
    "vBulletin 4": ("li.postcontainer", ".username ::text", ".postdate .date::text"),
    "SMF": (".post_wrapper", ".poster h4 a::text", ".keyinfo .smalltext::text, .postinfo a.smalltext::text"),
    "Vanilla": (".ItemComment, .ItemDiscussion", ".Username::text", "time::attr(datetime)"),
    "FluxBB": (".blockpost", ".postleft dt strong ::text", "h2 a::text"),
    "NodeBB": ("[component=post]", "::attr(data-username)", ".timeago::attr(title)"),
    "MyBB": ("div.post[id^=post_]", ".author_information strong ::text", ".post_date::text"),
    "Reddit": (".comment > .entry, .link > .entry", ".tagline .author::text", ".tagline time::attr(datetime)"),
    "Drupal": ("div.comment:has(> .submitted)", ".submitted a::text", ".submitted::text"),
}


def types(data: Path) -> Iterator[dict[str, object]]:
    """Whole sites are judged with siblings."""
    learned = typed_pages(data)
    sites = [s for folder in sorted(data.glob("sites/*")) for s in site_samples(folder)]
    marks = defaultdict[str, list[bool]](list)
    for fold in range(FOLDS):
        others = train([page for page in learned if fold_of(page.sample.host, FOLDS) != fold])
        with patch.object(model, "type_model", lambda found=others: found):
            for sample in (s for s in labelled(data / "pages") if fold_of(s.host, FOLDS) == fold):
                marks["pages"].append(right := _type_of(sample, []) == sample.page_type)
                marks[f"pages: {sample.page_type}"].append(right)
            for sample in (s for s in sites[::3] if fold_of(s.host, FOLDS) == fold):
                alike = [s for s in sites if (s.host, s.page_type) == (sample.host, sample.page_type) and s != sample]
                marks[f"{sample.host}: {sample.page_type}"].append(_type_of(sample, alike) == sample.page_type)
    yield from (
        {"of": name, "pages": len(found), "right": round(mean(found), 3)} for name, found in sorted(marks.items())
    )


def _type_of(sample: Sample, others: list[Sample]) -> str:
    return str(crawler.distill(sample.html(), sample.url, [s.html() for s in others[:_SIBLINGS]], "text")["page_type"])


def posts(data: Path) -> Iterator[dict[str, object]]:
    """Each host counts the same. A label that the selectors leave blank is not scored."""
    sites = (s for folder in sorted(data.glob("sites/*")) for s in site_samples(folder))
    marks = defaultdict[tuple[str, str], dict[str, list[float]]](lambda: defaultdict(list))
    for sample in (s for s in (*labelled(data / "pages"), *sites) if s.page_type == "forum"):
        if wanted := _labels(html := sample.html()):
            found = crawler.distill(html, sample.url, profile="text")["posts"]
            part = "whole sites" if "sites" in Path(sample.source).parts else None
            part = part or ("put aside" if fold_of(sample.host, 3) == _ASIDE else "developed on")
            left = [(post["author"], (post["published"] or "")[:10]) for post in found]
            marks[part, "count"][sample.host].append(len(found) == len(wanted))
            marks[part, "author and date"][sample.host].append(mean(_take(label, left) for label in wanted))
    for (part, name), hosts in sorted(marks.items()):
        yield {"of": part, "hosts": len(hosts), name: round(mean(map(mean, hosts.values())), 3)}


def _labels(html: str) -> list[tuple[str, str]]:
    page = Selector(html)
    for software, (post, author, date) in _FORUMS.items():
        found = []
        for element in page.css(post):
            days = (
                parse_date(text, day_first=lambda order=software == "Drupal": order)
                for text in element.css(date).getall()
            )
            name = next(filter(None, map(str.strip, element.css(author).getall())), "")
            found.append((name, next(filter(None, days), "")[:10]))
        if any(name for name, _ in found):
            return found
    return []


def _take(label: tuple[str, str], left: list[tuple[str, str]]) -> bool:
    match = next(
        (post for post in left if all(one in ("", other) for one, other in zip(label, post, strict=True))), None
    )
    if match:
        left.remove(match)
    return match is not None


def main() -> None:
    suites = {"types": types, "posts": posts}
    options = suite_parser(__doc__, suites).parse_args()
    for name in options.suites:
        for line in suites[name](options.data):
            print(json.dumps({"suite": name} | line), flush=True)


if __name__ == "__main__":
    main()
