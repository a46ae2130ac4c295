"""The Markdown, once rendered, has the same text in the same structure as the HTML."""

import html
from random import Random

import pytest
from markdown_it import MarkdownIt

from crawler.core.dom.document import Document

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
WORDS = ["a", "rye", "b1", " ", " ", "語", "「水」", "。", "（注）", ".", "(", "!", "*", "_", "~", "1.", "-", "<", "+"]
INLINE = ["b", "i", "b", "i", "del", "code", "a href=/x"]
SAME = {"s": "del"}
STYLES = {"strong", "em", "del", "code", "a"}
BOXES = {"blockquote", "h2", "li", "ol", "pre", "td", "th", "ul"}


def line(random, depth=0):
    parts = []
    for _ in range(random.randint(1, 4)):
        if depth < 3 and random.random() < 0.4:
            tag = random.choice(INLINE)
            parts.append(f"<{tag}>{line(random, depth + 1)}</{tag.split()[0]}>")
        else:
            parts.append(html.escape(random.choice(WORDS)))
    return "".join(parts)


def blocks(random, depth=0):
    parts = []
    for _ in range(random.randint(1, 3)):
        tag = random.choice(["p", "p", "h2", "pre", "table", *["ul", "ol", "ol", "blockquote", "div"] * (depth < 2)])
        if tag in ("ul", "ol"):
            values = [random.choice(["", "", "", " value=7"]) for _ in range(random.randint(1, 3))]
            items = "".join(f"<li{value}>{blocks(random, depth + 1)}</li>" for value in values)
            parts.append(f"<{tag}{random.choice(['', '', ' reversed', ' start=4'])}>{items}</{tag}>")
        elif tag == "table":
            parts.append(f"<table><thead><tr><th>a<th>b<tbody><tr><td>c<td>{line(random)}</table>")
        else:
            inner = blocks(random, depth + 1) if tag in ("blockquote", "div") else line(random)
            parts.append(f"<{tag}>{inner}</{tag}>")
    return "".join(parts)


def structure(markup):
    """Give each character with its styles, the boxes around it, and the number or the place of each item."""
    document, found, numbers = Document(markup), [], {}
    for items in document.find("ol", "ul"):
        number = int(items.get("start") or 1)
        for item in document.children(items):
            numbers[item] = number = int(item.get("value") or number)
            number += 1
    for text in document.texts:
        around = [text.parent, *text.parent.ancestors()]
        styles = {SAME.get(element.tag, element.tag) for element in around} & STYLES
        boxes = [(element.tag, numbers.get(element)) for element in around if element.tag in BOXES]
        found += [(character, styles, boxes) for character in "".join(text.data.split())]
    return found


@pytest.mark.parametrize("seed", range(4))
def test_rendered_markdown_is_the_html(read, seed):
    random = Random(seed)
    for _ in range(100):
        page = read(blocks(random))
        assert structure(RENDERER.render(page["markdown"])) == structure(page["html"]), page["markdown"]
