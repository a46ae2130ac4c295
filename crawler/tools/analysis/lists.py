"""Chooses the groups of a record that are content, and gives their fields the headers that a person would."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crawler.core.content.types.shaping import LISTS
from crawler.core.lexicon import lexicon, terms

# A card's buttons and badges are not in the content, so this share of its values is enough.
_IN_CONTENT = 0.3
# A text of this mean length is a description.
_LONG = 80

_NUMBERED = re.compile(r" \d+$")
_CLASS = re.compile(r"[A-Za-z][\w-]*", re.A)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_BY_TYPE = {"person": "name", "org": "organisation"}

Record = dict[str, Any]
#: The cells of each column, by its header.
Table = dict[str, list[str]]


@dataclass(slots=True)
class _Column:
    name: str
    type: str | None
    texts: list[str]
    urls: list[str]
    #: Whether the name is one that the page shows, and no class.
    is_shown: bool

    @property
    def words(self) -> list[str]:
        return [word.lower() for word in _WORD.findall(self.name)]

    @property
    def is_control(self) -> bool:
        """A button such as "Read more" is the same in each row, and leads elsewhere in each."""
        texts, urls = set(filter(None, self.texts)), set(filter(None, self.urls))
        if len(texts) == 1 and len(urls) > 2 and not next(iter(texts)).isdecimal():
            return True
        if texts and all(any(words in text.lower() for words in terms("products", "buy")) for text in texts):
            return max(map(len, texts)) < _LONG // 2
        is_named = not self.is_shown and not terms("groups", "controls").isdisjoint(self.words)
        return is_named and self.type is None and max(map(len, self.texts)) < _LONG // 2


def content_lists(record: Record, *, are_chosen: bool = False) -> Iterator[tuple[str, Table]]:
    """Yield each list's kind and table. With ``are_chosen``, the user's profile has chosen the groups already."""
    blocks = sorted((*block["source"], block["kind"]) for block in record.get("blocks") or ())
    shipped = {entry["kind"] for entry in lexicon("structures", "crawler.core.structure.groups")["structure"]}
    for rank, group in enumerate(record["groups"]):
        is_asked_for = are_chosen or group["kind"] not in (*shipped, "list")
        is_main = rank == 0 and record.get("page_type") in LISTS
        is_list = len(group["records"]) > 1 and group["kind"] != "breadcrumbs"
        if is_asked_for or (is_list and (is_main or _is_content(group, blocks))):
            table = _table(group, record.get("text") or "")
            # In prose, the links and the bold words of a few paragraphs may happen to line up.
            if sum(2 * sum(map(bool, cells)) > len(cells) for cells in table.values()) > 1 or (is_asked_for and table):
                yield group["kind"], table


def _is_content(group: Record, blocks: list[tuple[int, int, str]]) -> bool:
    lengths = Counter[bool]()
    for value in (value for field in group["fields"] for value in field["values"] if value):
        at = bisect_right(blocks, (value["source"][1],)) - 1
        lengths[at >= 0 and blocks[at][1] > value["source"][0] and blocks[at][2] != "code"] += len(value["text"])
    return lengths[True] > _IN_CONTENT * lengths.total()


def _table(group: Record, text: str) -> Table:
    columns = [_column(field, text) for field in group["fields"]]
    controls = [column for column in columns if column.is_control]
    columns = [column for column in columns if not column.is_control]
    headers = _headers(columns)
    # A link that several fields have goes with the title.
    links: dict[tuple[str, ...], _Column] = {}
    for _, column in sorted(zip(headers, columns, strict=True), key=lambda pair: "title" not in pair[0]):
        if any(column.urls) and not _is_part(column.urls, [list(urls) for urls in links]):
            links[tuple(column.urls)] = column
    table, counts, seen = Table(), Counter[str](), list[list[str]]()
    for header, column in zip(headers, columns, strict=True):
        has_texts = any(column.texts) and (column.is_shown or not (column.texts in seen or _is_label(header, column)))
        has_urls = links.get(tuple(column.urls)) is column
        if has_texts or has_urls:
            seen.append(column.texts)
            counts[header] += 1
            name = f"{header} {counts[header]}" if counts[header] > 1 else header
            table |= ({name: column.texts} if has_texts else {}) | ({f"{name} URL": column.urls} if has_urls else {})
    if not any(column.type != "image" for column in links.values()):
        # The only link to each item may be its button.
        for column in controls:
            table |= {"link URL": column.urls} if len(set(column.urls)) > 1 else {}
    return table


def _column(field: Record, text: str) -> _Column:
    texts, urls = ([(value and value[part]) or "" for value in field["values"]] for part in ("text", "url"))
    name = field["name"]
    stem = _NUMBERED.sub("", name)
    if not _CLASS.fullmatch(stem) or re.search(rf"(?m)^{re.escape(name)}(?: ?[:：]|$)", text):
        return _Column(name, field["type"], texts, urls, is_shown=True)
    return _Column(stem, field["type"], texts, urls, is_shown=False)


def _headers(columns: list[_Column]) -> list[str]:
    headers = [column.name if column.is_shown else _from_class(column) for column in columns]
    for at, column in enumerate(columns):
        filled = list(filter(None, column.texts))
        if headers[at] and (column.is_shown or column.type not in ("date", "price") or headers[at] != "title"):
            continue
        if column.type in ("image", "price", "date", "phone", "email", "address"):
            headers[at] = column.type
        elif "title" not in headers and column is _most_like_a_title(columns):
            headers[at] = "title"
        elif column.type:
            headers[at] = _BY_TYPE.get(column.type, column.type)
        else:
            headers[at] = "description" if sum(map(len, filled)) > _LONG * len(filled) else "text"
    return headers


def _from_class(column: _Column) -> str:
    """Give "start date" for ``structItem-startDate``, and nothing for a class that only styles or holds."""
    styling, synonyms = terms("groups", "styling") - {"first", "last", "full"}, lexicon("groups")["synonyms"]
    if column.name == column.type or not column.words or column.words[-1] in styling | {"color"}:
        return ""
    words = [synonyms.get(word, word) for word in column.words if word not in styling | terms("groups", "holders")]
    return " ".join(list(dict.fromkeys(words))[-2:])


def _most_like_a_title(columns: list[_Column]) -> _Column | None:
    """It is the first that has another link and another text in nearly each row."""
    linked = (
        column for column in columns if min(len(set(column.urls)), len(set(column.texts))) > 0.8 * len(column.urls)
    )
    return next((column for column in linked if column.type not in ("image", "price", "date")), None)


def _is_label(header: str, column: _Column) -> bool:
    texts = list(filter(None, column.texts))
    return (
        len(set(texts)) == 1
        and len(texts) > 2
        and not any(column.urls)
        and (header == "text" or texts[0].endswith(":"))
    )


def _is_part(cells: list[str], others: list[list[str]]) -> bool:
    return any(all(cell in ("", its) for cell, its in zip(cells, other, strict=True)) for other in others)
