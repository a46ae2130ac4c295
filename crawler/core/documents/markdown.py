"""Turns Markdown into HTML, so that a tag which a sentence only names stays text and swallows nothing."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from crawler.core.dom.tags import RAW_TEXT
from crawler.core.errors import PageError

# A level of a list counts twice. Past this limit the parser drops the rest of the file.
_MAX_NESTING = 200
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)([^<>]*)>")
_OPENS_SENTENCE = re.compile(r"<([a-z][a-z1-6]*)>[ ,]+\w")
# These need no end tag.
_OPEN_ENDED = {"br", "wbr", "hr", "p", "li"}


def html_of(text: str) -> str:
    parser = MarkdownIt(options_update={"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
    parser.block.ruler.at("html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    tokens = parser.parse(text, environment := dict[str, object]())
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        raise PageError("damaged", "its parts are nested too deeply")
    for token in tokens:
        if token.type == "html_block":
            token.content = _with_open_tags_as_text(token.content)
        _name_tags([child for child in token.children or () if child.type == "html_inline"])
    return str(parser.renderer.render(tokens, parser.options, environment))


def _html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line of a sentence may happen to start with a tag."""
    at = state.bMarks[start] + state.tShift[start]
    if found := _OPENS_SENTENCE.match(state.src, at):
        reach = state.eMarks[start] if found[1] in RAW_TEXT else len(state.src)
        if found[1] not in _OPEN_ENDED and state.src.find(f"</{found[1]}", at, reach) < 0:
            return False
    return html_block(state, start, end, silent)


def _with_open_tags_as_text(html: str) -> str:
    ends = {tag[2].lower(): tag.start() for tag in _TAG.finditer(html) if tag[1]}

    def written(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        return escape(tag[0]) if not tag[1] and name in RAW_TEXT and ends.get(name, 0) <= tag.start() else tag[0]

    return _TAG.sub(written, html)


def _name_tags(tokens: list[Token]) -> None:
    """In a sentence a tag is text if it would hide what follows, or if it is bare and never ends."""
    tags = [(token, tag) for token in tokens if (tag := _TAG.fullmatch(token.content))]
    ended = {tag[2].lower() for _, tag in tags if tag[1]} | _OPEN_ENDED
    for token, tag in tags:
        if (name := tag[2].lower()) in RAW_TEXT or not (name in ended or tag[3]):
            token.type = "text"
