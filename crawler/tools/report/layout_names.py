"""Gives each page the name of its layout, as ``sitemill layouts`` would, without parsing every page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from crawler.tools.report.summary import NONE, Row
from crawler.tools.rules.catalog import Layout, host_of, named


def with_layout_names(pages: Sequence[Row], tried: Iterable[Layout]) -> list[Row]:
    """A page that was not tried goes with those that have its first sibling, or else with those of its signature."""
    names = {url: layout.name for layout in tried for url in layout.urls}
    votes = defaultdict[tuple[str, ...], Counter[str]](Counter)
    for row in pages:
        for key in _keys(row) if row.url in names else ():
            votes[key][names[row.url]] += 1
    elected = {key: counts.most_common(1)[0][0] for key, counts in votes.items()}
    rest = defaultdict[str, dict[str, list[str]]](lambda: defaultdict(list))
    for row in pages:
        if row.form == "document":
            names[row.url] = f"{row.site} (documents)"
        elif row.url not in names and row.layout != NONE:
            if name := next(filter(None, map(elected.get, _keys(row))), None):
                names[row.url] = name
            else:
                rest[host_of(row.url)][row.layout].append(row.url)
    for host, groups in rest.items():
        layouts = named([Layout(host, urls) for urls in sorted(groups.values(), key=len, reverse=True)])
        names |= {url: layout.name for layout in layouts for url in layout.urls}
    return [row._replace(layout=names.get(row.url, NONE)) for row in pages]


def _keys(row: Row) -> list[tuple[str, ...]]:
    return [(row.site, row.layout, row.sibling), (row.site, row.layout)]
