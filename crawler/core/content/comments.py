"""Finds readers' comments by the names that publishing systems give them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from crawler.core.content.engines import LABEL_LENGTH
from crawler.core.content.model.labels import box_labels
from crawler.core.content.selection import KEPT, Verdict
from crawler.core.declared.site_name import letters
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element

# "comment", "comment-12", "li-comment-12", "commentItem", "user_comment"; but not "comment-form" or "has-comments".
_ITEM = re.compile(
    r"(?:(?:li|div|single|user|reader|blog|post|article|wpd|c|js)[-_]*)?[ck]omment(?:ar|aire)?"
    r"(?:[-_]*(?:item|entry|container|wrap|wrapper|block|row|card|\d+))?",
    re.I,
)
_SECTION = re.compile(
    r"(?:(?:user|reader|blog|post|article|entry)[-_]*)?"
    r"(?:(?:comments|kommentare|commentaires)(?:[-_]*(?:area|section|list|wrap|wrapper|container))?|comment[-_]*list)",
    re.I,
)
_NOT_COMMENTS = frozenset({"a", "body", "button", "code", "form", "html", "main", "pre", "span", "textarea"})
_FRAME_TAGS = frozenset({"button", "cite", "footer", "form", "header", "label", "time"})
_FRAME_NAME = re.compile(r"(?<![a-z])(?:actions?|author|avatar|byline|date|meta|metadata|reply|says|time)(?![\w-])")
_SIGNS_OF_READERS = (
    "form,textarea,time,cite,article,iframe,noscript,[class*=author],[class*=avatar],[class*=reply],[class*=date],"
    ":not(span)[class*=comment]"
)
_COUNT = re.compile(r"\d \w*omment|\(\d+\)", re.I)
_INVITATION = re.compile(r"\b(?:log(?:ged)? ?in|sign(?:ed)? in|closed|be the first|moderat|e-?mail|says|wrote)", re.I)
# Longer text is no byline, whatever its class.
_BYLINE_LENGTH = 80


@per_document
def find_replies(document: Document) -> list[range]:
    """List the blocks of each comment, or of each reply in a forum that calls it a comment. None overlap."""
    items, sections, _ = _named(document)
    return _own_ranges(items or [item for section in sections[-1:] for item in _entries(document, section)])


def sections_about_comments(document: Document) -> list[Element]:
    """List the parts of a manual that have such a name only because it is their subject."""
    return _named(document)[2]


@per_document
def _named(document: Document) -> tuple[list[Element], list[Element], list[Element]]:
    items, sections, subjects = list[Element](), list[Element](), list[Element]()
    labelled = zip(document.boxes, box_labels(document), strict=True)
    for element in [box for box, label in labelled if "omment" in label or "omment" in box.classes]:
        if element.tag not in _NOT_COMMENTS:
            names = f"{element.classes} {element.get('id')} {element.get('itemprop')}".split()
            is_item = any(map(_ITEM.fullmatch, names)) or element.get("itemtype").endswith("/Comment")
            if is_item or any(map(_SECTION.fullmatch, names)):
                (subjects if _is_subject(document, element) else items if is_item else sections).append(element)
            elif _is_subject(document, element):
                heading = document.blocks[element.first_block].text
                subjects += [element] * (letters(element.get("id")) == letters(heading))
    # A bare heading says no more than "Comments" above the readers' own.
    return items, sections, [e for e in subjects if not (items or sections) or e.end_block - e.first_block > 1]


def _is_subject(document: Document, element: Element) -> bool:
    """A generator makes an id from a heading's words. Running text follows it, where readers' comments have bylines."""
    heading, *body = document.blocks[element.first_block : element.end_block]
    has_code = any(block.kind == "code" for block in body)
    is_classed = "omment" in element.classes.lower() and not (has_code and "omment" in heading.text)
    if is_classed or element.get("itemprop") or element.get("itemtype") or any(map(str.isdigit, element.get("id"))):
        return False
    if _COUNT.search(heading.text) or document.select_one(_SIGNS_OF_READERS, element) is not None:
        return False
    if element.tag in ("dt", "tr"):
        return True
    if heading.kind != "heading" and heading.tag != "dt":
        return False
    following = document.blocks[element.end_block : element.end_block + 1]
    running = [block for block in body or following if block.tag in ("dd", "p", "pre") and _is_plain(block)]
    is_enough = not body or has_code or any(len(block.text) > LABEL_LENGTH for block in running)
    return bool(running) and is_enough and not _INVITATION.search(running[0].text)


def _is_plain(block: Block) -> bool:
    return not any(e.tag in ("li", "blockquote") for e in islice(block.element.ancestors(), 2))


def _entries(document: Document, section: Element) -> list[Element]:
    """Find the comments of a section that does not name them: its list items, articles or quotes, or its children."""
    entries = document.select("li,article,blockquote", section) or document.children(section)
    return [e for e in entries if e.end_block > e.first_block and e.tag not in ("form", "h2", "h3", "h4")]


def _own_ranges(items: list[Element]) -> list[range]:
    """A comment ends where the first answer that is nested in it starts."""
    starts = [item.first_block for item in items[1:]] + [item.end_block for item in items[-1:]]
    ranges = (range(item.first_block, min(item.end_block, start)) for item, start in zip(items, starts, strict=True))
    return [blocks for blocks in ranges if blocks]


def set_apart(
    document: Document, replies: list[range], verdict: Verdict, posts: Sequence[range] | None
) -> list[list[int]]:
    """Take the comments out of the text and list their blocks, unless they are the content.

    ``posts`` are the blocks of a forum's posts. What lies in them is no comment, whatever it is called.
    """
    if not replies:
        return []
    posted = {index for post in posts or () for index in post}
    _complete_thread([b for reply in replies if reply.start in posted for b in _body(document, reply)], verdict)
    replies = [reply for reply in replies if reply.start not in posted]
    shown = [[block for block in document.blocks[reply.start : reply.stop] if not block.hidden] for reply in replies]
    bodies = [body for reply in replies if (body := _body(document, reply))]
    written = [block for body in bodies for block in body]
    if not written:
        return []
    if _is_thread(document, replies, written, verdict) and (
        posts is not None or not _follow_a_post(document, replies, verdict)
    ):
        _complete_thread(written, verdict)
        return []
    for block in (block for blocks in shown for block in blocks if verdict.reasons[block.index] in KEPT):
        verdict.reasons[block.index] = "boilerplate"
    comments = [[b.index for b in body if verdict.reasons[b.index] != "template"] for body in bodies]
    for index in (index for comment in comments for index in comment):
        verdict.reasons[index] = "comment"
    return [comment for comment in comments if comment]


def _is_thread(document: Document, replies: list[range], written: list[Block], verdict: Verdict) -> bool:
    """Replies are the content if the engine keeps most of them, or more of them than of the rest of the page."""

    def kept(blocks: list[Block]) -> int:
        return sum([len(block.text) for block in blocks if verdict.reasons[block.index] in KEPT])

    rest = kept(document.blocks) - sum(kept(document.blocks[reply.start : reply.stop]) for reply in replies)
    return kept(written) > min(rest, sum(len(block.text) for block in written) / 2)


def _follow_a_post(document: Document, replies: list[range], verdict: Verdict) -> bool:
    above = (block for block in document.blocks[: replies[0].start] if verdict.reasons[block.index] in KEPT)
    return any(b.kind != "heading" and len(b.text) - b.link_length > LABEL_LENGTH for b in above)


def _complete_thread(written: list[Block], verdict: Verdict) -> None:
    """A reply belongs to its thread however little it says. What recurs, such as a signature, is left to the engine."""
    counts = Counter(block.text for block in written)
    for block in written:
        if counts[block.text] == 1 and block.kind != "quote" and verdict.reasons[block.index] == "boilerplate":
            verdict.reasons[block.index] = "content"


def _body(document: Document, reply: range) -> list[Block]:
    return [block for block in document.blocks[reply.start : reply.stop] if not block.hidden and _is_body(block)]


def _is_body(block: Block) -> bool:
    """Tell what a reader wrote from the byline and the buttons around it."""
    if 2 * block.link_length > len(block.text):
        return False
    around = [block.texts[-1].parent, block.element, block.element.parent or block.element]
    return len(block.text) > _BYLINE_LENGTH or not any(
        element.tag in _FRAME_TAGS or _FRAME_NAME.search(element.classes) for element in around
    )
