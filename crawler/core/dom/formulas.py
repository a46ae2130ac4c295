"""Finds the TeX of a formula, however the page carries it, and reads all its renderings as that one formula."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

from crawler.core.dom import katex, mathml, parser, tags, tree, visibility
from crawler.core.dom.cues import cue_of
from crawler.core.dom.nodes import Block
from crawler.core.dom.parser import ElementNode
from crawler.core.dom.readings import Reading

#: XHTML writes MathML with a prefix.
TAGS = frozenset({"math", "m:math", "mml:math"})
#: Attributes in which editors and renderers keep the source.
ATTRIBUTES = ("data-latex", "data-tex", "data-math")

# These hold the source only on an element whose class says that it is a formula.
_WEAK_ATTRIBUTES = ("data-value", "data-formula", "data-expr", "data-equation", "data-katex")
_IMAGE_CLASS = re.compile(
    r"(?:^|\s)(?:latex\S*|tex|math|equation\S*|formula(?:inl|dsp)?|mwe-math-\S+|ql-img-\S+)(?:\s|$)"
)
_IMAGE_SERVICE = re.compile(
    r"(?:codecogs\.com/[^?]*\?|(?:mime|math)tex\.cgi\?|(latex\.php\?latex=|[?&]chl=|equation\?tex=|/math\?math=))([^&]+)"
)
_COMMAND = re.compile(r"\\[a-zA-Z]{2,}[ {(_^\\]|[\^_]\{")
_SIGNS_OF_TEX = re.compile(r"\\[a-zA-Z]|[\w)}][\^_][\w{\\(]")
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.S)
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_DISPLAY = re.compile(r"display(?!style)|block|formuladsp")
# The contents are bounded, so that text full of openers is read in linear time.
_WRITTEN = re.compile(
    r"""\\\((?P<inline>.{1,1000}?)\\\)
      | \\\[(?P<display>.{1,4000}?)\\\]
      | \$\$(?P<dollars>[^$]{1,4000})\$\$
      | (?P<environment>\\begin\{(?P<name>\w+\*?)\}.{1,4000}?\\end\{(?P=name)\})
      | (?<![\w\\$])\$(?P<dollar>[^\s$](?:[^$\n]{0,400}[^\s$\\])?)\$(?![\w$])""",
    re.S | re.X,
)
_EXPRESSION = re.compile(r"(?:[a-zA-Z]{1,2}(?![a-zA-Z])|[\d\s+*/=<>(),.'|-])+")
_SHORT_WORD = re.compile(r"[a-zA-Z]{2}|[\d,] [a-zA-Z]")
_TWO_WORDS = re.compile(r"(?<![\\\w{])[^\W\d]{3,} [^\W\d]{3,} ")


@dataclass(frozen=True, slots=True)
class Formula:
    tex: str
    #: Whether it is set on a line of its own.
    display: bool


def read_formula(node: ElementNode) -> Reading | None:
    """Read ``<math>``, a script, a picture, or an element that a renderer has drawn a formula in."""
    names = tree.classes(node)
    if names.startswith(("mathjax", "mjx")) and _is_drawn_for_later(node, names):
        return Reading("dropped", "formula-drawing")
    found = _script(node) if node.tag == "script" else _image(node, names) if node.tag == "img" else _drawn(node, names)
    if found is None or not (tex := _tidy(found.tex)):
        return None
    return Reading("formula", f"$${tex}$$" if found.display else f"${tex}$")


def read_picture(node: ElementNode, alt: str, classes: str) -> Reading | None:
    """Pages have many pictures, so most are ruled out first."""
    if "\\" in alt or "^" in alt or "$" in alt or _has_formula_class(classes):
        return read_formula(node)
    source = node.attr("src") or ""
    return (
        read_formula(node)
        if "tex" in source or "math" in source or "codecogs" in source or "cht=tx" in source
        else None
    )


@lru_cache(maxsize=1024)
def _has_formula_class(classes: str) -> bool:
    return _IMAGE_CLASS.search(classes.lower()) is not None


def picture_of(math: ElementNode) -> ElementNode | None:
    """Find the picture that is shown in place of some MathML."""
    wrapper = tree.parent(math)
    if wrapper is None or not visibility.why_hidden(wrapper):
        return None
    if any(type(child) is ElementNode and child != math for child in wrapper):
        return None
    after = tree.beside(wrapper)
    return after if type(after) is ElementNode and after.tag in ("img", "svg") else None


def formulas_in(block: Block) -> Iterator[tuple[int, int, Formula]]:
    """Yield the formulas of a block in order, with their ranges: those read from markup, and TeX that is plain text."""
    text, start = block.text, 0
    if "$" not in text and "\\" not in text:
        return
    for node in block.texts:
        if node.role == "formula":
            yield from _written(block, start, node.start)
            display = node.data.startswith("$$")
            yield node.start, node.end, Formula(node.data[1 + display : -1 - display], display)
            start = node.end
        elif node.parent.tag in tags.CODE or (node.parent.parent or node.parent).tag in tags.CODE:
            yield from _written(block, start, node.start)
            start = node.end
    yield from _written(block, start, len(text))


def _written(block: Block, start: int, end: int) -> Iterator[tuple[int, int, Formula]]:
    """Dollar signs are also money, and brackets also escapes, so what they hold must look like mathematics."""
    while match := _WRITTEN.search(block.text, start, end):
        way = match.lastgroup or ""
        tex = match[way].strip()
        is_expression = _EXPRESSION.fullmatch(tex) and (way != "dollar" or _is_term(tex))
        has_signs = _SIGNS_OF_TEX.search(tex) and (way != "dollar" or "\\" in tex or not _TWO_WORDS.search(tex))
        if tex and (is_expression or has_signs or (way != "dollar" and "=" in tex)):
            yield match.start(), match.end(), Formula(_tidy(tex), way not in ("inline", "dollar"))
            start = match.end()
        else:
            start = match.start() + 1


def _is_term(tex: str) -> bool:
    """What lies between two prices starts with a digit, and has a word."""
    return any(map(str.isalpha, tex)) and not (tex[0].isdigit() and _SHORT_WORD.search(tex))


def _is_drawn_for_later(node: ElementNode, names: str) -> bool:
    """MathJax 2 puts a preview, and then a drawing, before the script that has the source."""
    following = tree.beside(node)
    if type(following) is not ElementNode:
        return False
    if following.tag == "script":
        return _script(following) is not None
    return "preview" in names and tree.classes(following).startswith(("mathjax", "mjx"))


def _script(node: ElementNode) -> Formula | None:
    kind = tree.attr(node, "type").lower()
    if kind.startswith("math/mml"):
        return _parsed(node.text)
    return Formula(node.text, "display" in kind) if kind.startswith(("math/tex", "math/asciimath")) else None


def _image(node: ElementNode, names: str) -> Formula | None:
    alt, source, above = tree.attr(node, "alt").strip(), tree.attr(node, "src"), tree.parent(node)
    service = _IMAGE_SERVICE.search(source) if "?" in source else None
    if service and (service[1] != "&chl=" or "cht=tx" in source):
        return _delimited(alt) or Formula(alt or (unquote_plus if service[1] else unquote)(service[2]), False)
    if alt and (
        _has_formula_class(names) or _COMMAND.search(alt) or ("/math/" in source and _SIGNS_OF_TEX.search(alt))
    ):
        around = tree.classes(above) if above is not None else ""
        return _delimited(alt) or Formula(alt, _DISPLAY.search(names) is not None or around == "math")
    return _delimited(alt) if _SIGNS_OF_TEX.search(alt) else None


def _drawn(node: ElementNode, names: str) -> Formula | None:
    display = node.attr("display") in ("block", "true") or _DISPLAY.search(names) is not None
    attributes = (*ATTRIBUTES, *_WEAK_ATTRIBUTES) if cue_of(names) == "formula" else ATTRIBUTES
    if source := next(filter(None, map(node.attr, attributes)), None):
        return _delimited(source) or Formula(source, display)
    if node.tag in TAGS:
        annotation = node.select_one('annotation[encoding*="tex" i]')
        written = tree.attr(node, "alttext") if annotation is None else annotation.text
        # Some publishers put a description in `alttext`.
        is_spoken = annotation is None and "\\" not in written and _TWO_WORDS.search(written + " ") is not None
        return Formula(written if written.strip() and not is_spoken else mathml.to_tex(node), display)
    if node.tag == "mjx-container" or names.startswith(("katex", "mathjax", "mjx", "mwe-math")):
        if (inner := node.select_one("[data-latex],math")) is not None and (found := _drawn(inner, "")):
            return Formula(found.tex, display or found.display)
        if markup := node.attr("data-mathml"):
            return _parsed(markup)
        if (inner := node.select_one("mjx-math,[data-mml-node=math]")) is not None:
            return Formula(mathml.to_tex(inner), display)
        if (inner := node.select_one(".katex-html")) is not None:
            return Formula(katex.to_tex(inner), display)
    if not tree.has_own_text(node) and len(inside := tree.children(node)) == 1 and inside[0].tag in ("img", "svg"):
        picture = inside[0]
        title = picture.select_one("title")
        said = picture.attr("alt") or picture.attr("aria-label") or ("" if title is None else title.text)
        return (
            None
            if _TWO_WORDS.search(said) and "\\" not in said
            else _delimited(said) or Formula(said, display or node.tag == "div")
        )
    # TeX with its delimiters is read as plain text. Without them, only the class says what it is.
    text = node.text
    if tree.children(node) or _WRITTEN.search(text) or not _SIGNS_OF_TEX.search(text):
        return None
    return Formula(text, display or node.tag == "div") if "\\" in text or not _TWO_WORDS.search(text) else None


def _parsed(markup: str) -> Formula | None:
    math = parser.parse(markup).select_one("math")
    return None if math is None else _drawn(math, "")


def _delimited(text: str) -> Formula | None:
    match = _WRITTEN.fullmatch(text.strip())
    return match and Formula(match[match.lastgroup or ""], match.lastgroup not in ("inline", "dollar"))


def _tidy(tex: str) -> str:
    """Put TeX on one line, where a comment would swallow the rest."""
    tex = " ".join(_COMMENT.sub("", tex.strip()).split()).removeprefix("<![CDATA[").removesuffix("%]]>")
    return (wrapped[1] if (wrapped := _STYLE_WRAPPER.fullmatch(tex)) else tex).strip()
