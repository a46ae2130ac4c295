"""Reads the headers of the messages in a mailing list's archive."""

import re

from crawler.core.content.marks.markup import Mark
from crawler.core.content.marks.names import name_in
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.lexicon import any_of, terms
from crawler.core.values.dates import parse_date

# The headers are within so many blocks of the sender's, and so many characters of a block's start.
_BLOCKS, _CHARACTERS = 8, 500
# Nothing else says so plainly who wrote a text, and when.
_SCORE = 8.0
# A longer block has the message in it as well.
_MAX_HEADERS = 200

_LABELS = tuple(f"{word.title()}:" for word in terms("bylines", "senders"))
_SENDER = re.compile(rf"^{any_of(terms('bylines', 'senders'))} ?:\s*(.+)", re.I | re.M)
_DATE = re.compile(rf"^{any_of(terms('bylines', 'sent'))} ?:\s*(.+)", re.I | re.M)
_SUBJECT = re.compile(rf"^{any_of(terms('bylines', 'subjects'))} ?:|\w(?:@| at |_at_|\[at\])\w", re.I | re.M)
# Mailman's archives have no labels: a name and its address, and on the next line the time.
_MAILMAN = re.compile(r"\A(.+?) [\w.+-]+(?: at |@)[\w-]+\.[\w.-]+\n(.+ \d\d:\d\d:\d\d .+)")
_NAME_AFTER_ADDRESS = re.compile(r"\S+(?:@| at )\S+ \((.+)\)")


@per_document
def find_headers(document: Document) -> list[tuple[Mark, Mark]]:
    """List each message's sender and time."""
    found, blocks = [], document.blocks
    for block in [block for block in blocks if ":" in block.text]:
        start = block.text[:_CHARACTERS]
        if ":" not in start or block.hidden or not (start.startswith(_LABELS) or "\n" in start):
            continue
        if mailman := _MAILMAN.match(start):
            sender, sent, dated = mailman[1], mailman[2], block
        elif _SENDER.search(f"{start} ."):
            near = blocks[max(0, block.index - _BLOCKS // 2) : block.index + _BLOCKS]
            lines = "\n".join([other.text[:_CHARACTERS] for other in (*near[near.index(block) :], *near)])
            if not ((named := _SENDER.search(lines)) and (date := _DATE.search(lines)) and _SUBJECT.search(lines)):
                continue
            sender, sent = named[1], date[1]
            dated = next(other for other in (block, *near) if sent in other.text)
        else:
            continue
        name = name_in(inner[1] if (inner := _NAME_AFTER_ADDRESS.match(sender)) else sender)
        if (time := parse_date(sent)) and "quote" not in (block.kind, dated.kind):
            pairs = (name, block), (time, dated)
            sender_mark, time_mark = (
                Mark(value, b.element, b.index, "mail", _SCORE, len(b.text) <= _MAX_HEADERS) for value, b in pairs
            )
            found.append((sender_mark, time_mark))
    return found
