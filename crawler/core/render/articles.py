"""Joins the pages of a split article into one document."""

from collections.abc import Mapping, Sequence
from typing import Any

Record = Mapping[str, Any]

_GAP = "\n\n"
#: What describes the whole article, and is taken from its first page.
_FROM_FIRST = ("schema", "url", "title", "language", "metadata")
#: What belongs to one page: how to find its HTML, and whatever has a range in that HTML.
_OF_PART = ("url", "fetched_at", "encoding", "warc", "origin", "comments", "images", "embeds", "tables")
#: The same, but these also have a range in the text.
_PLACED = ("blocks", "spans", "sentences", "chunks")


def join_records(records: Sequence[Record]) -> dict[str, Any]:
    """Join records, in reading order.

    In ``parts``, each ``start`` and ``end`` indexes the joined text, and each ``source`` the HTML of that part's page.
    """
    first = records[0]
    parts, texts, length = [], list[str](), 0
    for record in records:
        start = length
        if text := record.get("text") or "":
            start += len(_GAP) if texts else 0
            texts.append(text)
        length = start + len(text)
        part = {key: record[key] for key in _OF_PART if key in record} | {"start": start, "end": length}
        parts.append(part | {key: [_moved(one, start) for one in record[key]] for key in _PLACED if key in record})
    document = {key: first[key] for key in _FROM_FIRST if key in first}
    document |= {"text": _GAP.join(texts), "word_count": sum(record.get("word_count", 0) for record in records)}
    for key, gap, opening in (("markdown", _GAP, "# "), ("html", "\n", "<h1>")):
        if key in first:
            document[key] = _under_one_title([record.get(key, "") for record in records], gap, opening)
    return document | {"parts": parts}


def _moved(entry: Record, offset: int) -> dict[str, Any]:
    return {**entry, "start": entry["start"] + offset, "end": entry["end"] + offset}


def _under_one_title(bodies: list[str], gap: str, opening: str) -> str:
    title = bodies[0].partition(gap)[0]
    if title.startswith(opening):
        bodies[1:] = [rest if head == title else body for body in bodies[1:] for head, _, rest in [body.partition(gap)]]
    return gap.join(filter(None, bodies))
