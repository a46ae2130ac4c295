"""Reads a listing as one block of lines, without the numbers, buttons and labels that a highlighter puts around it."""

import re
from itertools import islice, pairwise

from crawler.core.dom import tags, tree
from crawler.core.dom.cues import WORDS
from crawler.core.dom.parser import ElementNode, TextNode
from crawler.core.dom.readings import INLINE, LINE, Reading, Readings

# A listing lies in at most so many wrappers of its own, each with at most so many nodes.
_WRAPPERS = 6
_WRAPPER_NODES = 16
# A toolbar has a file's name and a few buttons. Longer text beside a listing is prose.
_TOOLBAR_LENGTH = 100
# One number, or one element that is called a line, could be anything.
_MIN_LINES = 2

_GUTTER = re.compile(r"gutter|line[-_]*(?:n[ou]|nr|index)|(?<![a-z])(?:ln[tr]?|nums?|numbers|select-none)(?![a-z])")
_IN_LISTING = (
    "button,[role=button],[class*=copy],[class*=gutter],[class*=lineno i],[class*=linenum i],[class*=line-n],"
    "[class*=line_n],.ln,.lnt,.lnr,.select-none,[style*=user-select],[aria-hidden=true],[data-line-number],[class*=lang]"
)
_TOKEN = re.compile(r"number|numeric|literal|constant|(?<![a-z])(?:m[if]?|dv|nu0|lit)(?![a-z])")
_CODE_NAME = re.compile(r"code|highlight|snippet|listing|syntax|source|lang|hljs|prism|shiki|blob|example")
_LABEL_NAME = re.compile(r"lang|label|toolbar|header|badge")
_LANGUAGE_NAME = re.compile(r"lang(?:uage)?(?:[-_]+(?:label|name|tag|badge))?(?:\s|$)")
_LINE_NAME = re.compile(r"(?<![a-z])(?:line|row|ql-code-block)(?![a-z])|codeline")
_CONTROL_NAME = re.compile(r"copy|clipboard|btn|button")
_KEEPS_SPACE = re.compile(r"white-?space(?:\s*:\s*|-)(pre-wrap|break-spaces|pre(?!-))")
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo|monaco")
_INDENTED = re.compile(r"\n([ \t]*)\S")
_PROSE_TAGS = tags.HEADINGS | tags.PREFORMATTED | {"ul", "ol", "dl", "dt", "summary", "th", "blockquote"}
_PAGE_TAGS = frozenset({"body", "main", "article", "html"})

_NUMBER, _CONTROL, _LABEL = (Reading("dropped", why) for why in ("line-number", "code-control", "code-label"))


def read_listing(node: ElementNode, readings: Readings) -> None:
    """Read a ``<pre>``, or an element that serves as one."""
    if readings.get(node, LINE).role in ("dropped", "listing"):
        return
    text = node.text
    language = _read_inside(node, text, readings)
    inner, is_named = node, False
    for outer in islice(tree.ancestors(node), _WRAPPERS):
        near = list(islice(outer, _WRAPPER_NODES + 1))
        if len(near) > _WRAPPER_NODES or outer.tag in _PAGE_TAGS or tree.has_own_text(outer):
            break
        others = [n for n in near if type(n) is ElementNode and n != inner and n.tag not in tags.OPAQUE]
        others = [other for other in others if other.text.strip() and not _drop_gutter(other, text, readings)]
        others = [other for other in others if not _drop_copy(other, text, readings)]
        if any(other.tag in _PROSE_TAGS or len(tree.words(other)) > _TOOLBAR_LENGTH for other in others):
            break
        is_named = is_named or _CODE_NAME.search(tree.classes(outer)) is not None
        language = _drop_toolbar(others, is_named, readings) or language
        inner = outer
    if (
        type(after := tree.beside(inner)) is ElementNode
        and tree.letters(after.text[:_TOOLBAR_LENGTH]) in WORDS["control"]
        and _is_control(after)
    ):
        readings.setdefault(after, _CONTROL)
    if language or node.tag not in tags.PREFORMATTED:
        is_collapsed = (
            node.tag not in tags.PREFORMATTED and not _keeps_space(node) and node.select_one("br") is not None
        )
        readings[node] = Reading("listing", language, is_collapsed=is_collapsed and node.select_one("div") is None)


def is_styled_as_code(style: str) -> bool:
    return "white-space" in style or _MONOSPACE.search(style) is not None


def find_listing(node: ElementNode) -> ElementNode | None:
    """Find the code in an element whose style keeps white space, or whose class is one that highlighters use."""
    if node.tag in tags.PREFORMATTED or node.closest("pre") is not None:
        return None
    names, style = tree.classes(node), tree.attr(node, "style").lower()
    if node.select_one("pre:not(.CodeMirror-line),p,h1,h2,h3,h4,img") is not None:
        return None
    if (lines := _holder_of_lines(node, names)) is not None:
        return lines
    text, has_tags = node.text.strip(), node.select_one("br,div") is not None
    if not ("\n" in text or has_tags) or (node.tag not in tags.BLOCK and not _stands_alone(node)):
        return None
    has_code = node.tag == "code" or node.select_one("code:only-child") is not None
    is_named, is_monospace = _CODE_NAME.search(names), _MONOSPACE.search(f"{style} {names}")
    if kept := _keeps_space(node):
        is_laid_out = "\n" in text and (kept == "pre" or len(set(_INDENTED.findall(text))) > 1)
        return node if has_code or is_named or is_monospace or is_laid_out else None
    if has_tags:
        # Prose is set in such fonts too, but is not indented with hard spaces.
        return node if node.tag == "code" or (is_monospace and "\xa0\xa0" in text.replace(" ", "")) else None
    return node if is_named else None


def holder_of(lines: ElementNode) -> ElementNode | None:
    """Give the parent of an element that is named as a line of code, if it has nothing but such lines."""
    found = (line for line in lines if type(line) is ElementNode)
    is_plain = all(line.tag in ("div", "span") and _LINE_NAME.search(tree.classes(line)) for line in found)
    return lines if is_plain and not tree.has_own_text(lines) and lines.select_one("p,pre") is None else None


def _keeps_space(node: ElementNode) -> str:
    found = _KEEPS_SPACE.search(f"{tree.attr(node, 'style').lower()} {tree.classes(node)}")
    return found[1] if found else ""


def read_table(table: ElementNode, in_code: bool, readings: Readings) -> Reading | None:
    """Read a table that has a row for each line: its number, and then its code."""
    first = table.select_one("tr")
    cells = [] if first is None else tree.children(first)
    if len(cells) != 2 or cells[1].tag != "td" or table.select_one("table") is not None:
        return None
    is_gutter = (
        _GUTTER.search(tree.classes(cells[0]))
        or cells[0].attr("data-line-number")
        or (cells[0].tag == "th" and cells[1].select_one("pre") is not None)
    )
    if not (in_code or (is_gutter and _CODE_NAME.search(f"{tree.classes(cells[1])} {tree.classes(table)}"))):
        return None
    rows = [tree.children(row) for row in table.select("tr")]
    numbers = [row[0].text.strip() for row in rows if len(row) == 2]
    if (
        len(numbers) < len(rows)
        or (any(numbers) and not _counts(numbers))
        or (len(rows) == 1 and table.select("pre,div div"))
    ):
        return None
    for number, code in rows:
        readings[number], readings[code] = _NUMBER, INLINE
    readings.update(dict.fromkeys(table.select("tr"), LINE) | dict.fromkeys(table.select("tbody"), INLINE))
    return INLINE if in_code else Reading("listing")


def _holder_of_lines(node: ElementNode, names: str) -> ElementNode | None:
    """Find the element that has a child for each line of code."""
    if "whitespace" in names or not names:
        return None
    for holder in (node, *node.select("td.code>.container,ol,code")):
        lines = tree.children(holder)
        if len(lines) >= _MIN_LINES - (holder != node) and not tree.has_own_text(holder):
            named = sum(_LINE_NAME.search(tree.classes(line)) is not None for line in lines)
            if 2 * named >= len(lines) > 0 or names in ("enlighter", "codemirror-code"):
                return holder
            if holder.tag == "ol" and "highlighter" in names:
                return holder
    return None


def _stands_alone(node: ElementNode) -> bool:
    near = tree.beside(node, forwards=False), tree.beside(node)
    return all(other is None or (type(other) is ElementNode and other.tag in tags.BLOCK) for other in near)


def _read_inside(node: ElementNode, text: str, readings: Readings) -> str:
    language, code = "", node.select_one("code")
    for inner in node.select(_IN_LISTING):
        said = inner.text.strip() if inner != code else ""
        if said and _is_control(inner) and (inner.tag == "button" or tree.letters(said) in WORDS["control"]):
            readings[inner] = _CONTROL
        elif said[:1].isdigit() and _counts(list(inner.stripped_strings)) and _is_named_gutter(inner):
            readings[inner] = _NUMBER
    if code is not None and not tree.has_own_text(node) and len(text) - len(code.text) <= _TOOLBAR_LENGTH:
        # Some put their toolbar inside the <pre>, beside the <code>.
        for step in (code, *tree.ancestors(code)):
            if step == node or step.parent is None:
                break
            others = [other for other in tree.children(step.parent) if other != step and other.tag != "code"]
            others = [other for other in others if other.text.strip() and not _drop_gutter(other, code.text, readings)]
            language = _drop_toolbar(others, True, readings) or language
    holder = node if code is None else code
    if "\n" not in text.strip() and not tree.has_own_text(holder) and holder.select_one("br") is None:
        readings.update({line: LINE for line in tree.children(holder) if _is_line(line) and line not in readings})
    if text.lstrip()[:1].isdigit():
        _drop_leading_numbers(node, text, readings)
    return language


def _is_line(node: ElementNode) -> bool:
    is_block = "block" in tree.attr(node, "style") or node.attr("data-line") is not None
    return is_block or _LINE_NAME.search(tree.classes(node)) is not None


def _drop_leading_numbers(node: ElementNode, text: str, readings: Readings) -> None:
    """Elements of one class that count all the lines are their numbers, whatever the class, unless it is a token's."""
    first = next((e for e in islice(node.iter_elements("span"), _WRAPPER_NODES) if e.text.strip().isdecimal()), None)
    if first is None or not (names := tree.classes(first)) or _TOKEN.search(names):
        return
    alike = [span for span in node.iter_elements("span") if tree.classes(span) == names]
    lines, numbers = text.strip().split("\n"), [span.text.strip() for span in alike]
    is_whole = len(lines) in (1, len(alike)) and len(alike) >= _MIN_LINES
    if is_whole and _counts(numbers) and all(map(str.startswith, map(str.lstrip, lines), numbers)):
        readings.update(dict.fromkeys(alike, _NUMBER))


def _counts(texts: list[str]) -> bool:
    """Tell whether the texts are whole numbers, each one more than the last."""
    numbers = [number.rstrip(".:|") for text in texts for number in text.split() if number != "|"]
    if not numbers or not all(number.isdecimal() and len(number) < 8 for number in numbers):
        return False
    return all(int(after) == int(before) + 1 for before, after in pairwise(numbers))


def _is_named_gutter(node: ElementNode) -> bool:
    is_inert = "user-select" in tree.attr(node, "style") or node.attr("aria-hidden") == "true"
    return is_inert or _GUTTER.search(tree.classes(node)) is not None


def _drop_gutter(node: ElementNode, code: str, readings: Readings) -> bool:
    if not node.text.lstrip()[:1].isdigit():
        return False
    numbers = [number for text in node.stripped_strings for number in text.split()]
    is_named = any(map(_is_named_gutter, (node, *islice(node.iter_elements(("div", "pre", "span")), _WRAPPERS))))
    fits = len(numbers) >= _MIN_LINES and abs(len(numbers) - len(code.strip().split("\n"))) <= 1
    # An editor sizes its gutter with a hidden number before the first.
    if (is_named or (fits and node.tag != "pre")) and (_counts(numbers) or (is_named and _counts(numbers[1:]))):
        readings[node] = _NUMBER
        return True
    return False


def _drop_copy(node: ElementNode, code: str, readings: Readings) -> bool:
    """Some keep the code a second time, in a field to copy it from."""
    field = node if node.tag == "textarea" else node.select_one("textarea")
    if field is None or "".join(node.text.split()) != "".join(code.split()):
        return False
    readings[node] = _CONTROL
    return True


def _is_control(node: ElementNode) -> bool:
    if node.tag in ("button", "clipboard-copy", "select") or node.attr("role") == "button":
        return True
    return _CONTROL_NAME.search(tree.classes(node)) is not None and node.attr("role") != "tab"


def _is_language_label(node: ElementNode, text: str) -> bool:
    return _LANGUAGE_NAME.search(tree.classes(node)) is not None and text.count(" ") <= 1 and "." not in text


def _drop_toolbar(parts: list[ElementNode], is_named: bool, readings: Readings) -> str:
    """Drop the controls and the name of the language, and give that name. A title, such as a file's name, stays."""
    waiting, labels, has_control = (
        [part for part in parts if part.tag not in ("td", "figcaption") or is_named],
        [],
        False,
    )
    while waiting:
        part = waiting.pop()
        text = tree.words(part)
        if not text or readings.get(part, _CONTROL).role != "dropped" or part.attr("role") in ("tab", "tablist"):
            continue
        says_control = tree.letters(text) in WORDS["control"]
        is_button = part.tag in ("button", "select") or part.attr("role") == "button"
        if (says_control and (is_named or _is_control(part))) or (is_named and is_button):
            readings[part], has_control = _CONTROL, True
        elif (text.lower() in WORDS["languages"] or _is_language_label(part, text)) and not tree.children(part):
            labels.append(part)
        elif not any(type(child) is TextNode and child.data.strip() for child in part):
            waiting += tree.children(part)
        else:
            controls = [child for child in tree.children(part) if _is_control(child)]
            readings.update(dict.fromkeys(controls, _CONTROL))
            own = "".join(child.data for child in part if type(child) is TextNode)
            if controls and own.strip().lower() in WORDS["languages"]:
                readings[part] = _LABEL
    labels = [label for label in labels if is_named or has_control or _LABEL_NAME.search(tree.classes(label))]
    readings.update(dict.fromkeys(labels, _LABEL))
    return tree.words(labels[0]).lower() if labels else ""
