"""Converts presentation MathML to TeX. MathJax 3 draws with elements that mirror MathML, so those are read too."""

import re
import unicodedata

from crawler.core.dom import tree
from crawler.core.dom.cues import SYMBOLS, WORDS
from crawler.core.dom.parser import ElementNode

_TOKENS = frozenset({"mi", "mn", "mo", "ms", "mtext"})
_UNSEEN = frozenset({"annotation", "annotation-xml", "mphantom", "none", "surd", "assistive-mml", "defs"})
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_LAYOUTS = frozenset(
    {"math", "mrow", "mfrac", "msqrt", "mroot", "mtable", "mtr", "mlabeledtr", "mtd", "mfenced", "mspace", "mstyle"}
    | {"menclose", "mpadded", "mmultiscripts", "mprescripts", "semantics", "maction", "texatom", *_SCRIPTS}
)
_NAMES = _TOKENS | _UNSEEN | _LAYOUTS
# Where MathJax's HTML has the parts of these in the order of drawing, this is the order of MathML.
_DRAWN_ORDER = {"msubsup": (0, 2, 1), "munderover": (1, 2, 0), "mover": (1, 0), "mroot": (1, 0)}
_OVER = {"¯": "bar", "‾": "bar", "―": "overline", "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "˙": "dot"}
_OVER |= {"¨": "ddot", "→": "vec", "\u20d7": "vec", "⏞": "overbrace"}
_UNDER = {"_": "underline", "⏟": "underbrace"}
_VARIANTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_GLYPH = re.compile(r"mjx-c([0-9A-F]{2,5})\b")
_CODE_POINT = re.compile(r"1[0-9A-F]{4}|(?!D[89A-F]..)[0-9A-F]{2,4}")
_ATOP = r"\atop"
_COMMAND_END = re.compile(r"\\[a-zA-Z]+$")
_ATOM = re.compile(r"\\[a-zA-Z]+(?:\{[^{}]*\})?|[\d.]+|.")
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))
# Real formulas nest a dozen levels deep. Below this many the text is taken as it is.
_MAX_DEPTH = 60


def to_tex(node: ElementNode, depth: int = 0) -> str:
    name = _name(node)
    if name in _TOKENS or depth > _MAX_DEPTH:
        return _token(node, name)
    if name in _UNSEEN:
        return ""
    if name == "mspace":
        return r"\,"
    nodes = _parts(node, depth)
    if node.tag.startswith("mjx-") and len(order := _DRAWN_ORDER.get(name, ())) == len(nodes) > 0:
        nodes = [nodes[position] for position in order]
    parts = [to_tex(part, depth + 1) for part in nodes]
    if name in _SCRIPTS and len(parts) == len(_SCRIPTS[name]) + 1:
        return _scripted(name, nodes, parts)
    return _laid_out(node, name, nodes, parts)


def _laid_out(node: ElementNode, name: str, nodes: list[ElementNode], parts: list[str]) -> str:
    match name, parts:
        case "mfrac", [top, bottom]:
            has_bar = node.attr("linethickness") not in ("0", "0px", "0pt", "0em")
            return rf"\frac{{{top}}}{{{bottom}}}" if has_bar else rf"{{{joined([top, _ATOP, bottom])}}}"
        case "msqrt", _:
            # In SVG the root sign is drawn as a last operator.
            return rf"\sqrt{{{joined([part for part in parts if part != SYMBOLS['√']])}}}"
        case "mroot", [base, index, *_]:
            return rf"\sqrt[{index}]{{{base}}}"
        case "mtable", _:
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr" | "mlabeledtr", _:
            return " & ".join(parts[name != "mtr" :])
        case "mfenced", _:
            opening, closing, comma = (
                default if (given := node.attr(key)) is None else symbols(given.strip()[:1])
                for key, default in (("open", "("), ("close", ")"), ("separators", ","))
            )
            return joined([opening, comma.join(parts), closing])
        case "mmultiscripts", [base, *scripts]:
            split = next((n for n, part in enumerate(nodes[1:]) if part.tag == "mprescripts"), len(scripts))
            before, after = _pairs(scripts[split + 1 :]), _pairs(scripts[:split])
            return f"{before and '{}'}{before}{base}{after}"
        case "semantics" | "maction", [shown, *_]:
            return shown
    return joined(parts) if nodes or not tree.has_own_text(node) else symbols(tree.words(node))


def _scripted(name: str, nodes: list[ElementNode], parts: list[str]) -> str:
    base, *scripts = parts
    accents = _OVER if name == "mover" else _UNDER if name == "munder" else {}
    if accent := accents.get(_characters(nodes[1])):
        return rf"\{accent}{{{base}}}"
    if accents and not _COMMAND_END.fullmatch(base):
        return rf"\{name[1:]}set{{{scripts[0]}}}{{{base}}}"
    if scripts == ["'"]:
        return f"{base}'"
    base = base if _ATOM.fullmatch(base) or base[-1:] in (")", "]") else f"{{{base}}}"
    return base + "".join(map(_script, _SCRIPTS[name], scripts))


def _script(sign: str, script: str) -> str:
    return f"{sign}{{{script}}}" if script else ""


def _pairs(scripts: list[str]) -> str:
    return "".join(_script("_^"[position % 2], script) for position, script in enumerate(scripts))


def _name(node: ElementNode) -> str:
    return (node.attr("data-mml-node") or node.tag.removeprefix("mjx-").rpartition(":")[2]).lower()


def _parts(node: ElementNode, depth: int) -> list[ElementNode]:
    """List the children, looking through the boxes that only serve the drawing."""
    parts = []
    for child in tree.children(node):
        name = _name(child)
        if (
            name not in _NAMES
            and depth < _MAX_DEPTH
            and (child.tag.startswith("mjx-") or child.attr("data-mml-node") or name in ("g", "svg", "rect", "use"))
        ):
            parts += _parts(child, depth + 1)
        elif name not in ("surd", "defs"):
            parts.append(child)
    return parts


def _characters(node: ElementNode) -> str:
    if text := tree.words(node):
        return text.translate(_INVISIBLE)
    codes = [
        glyph.attr("data-c") or "".join(_GLYPH.findall(tree.attr(glyph, "class"))[:1])
        for glyph in node.select("mjx-c,[data-c]")
    ]
    drawn = "".join(chr(int(code, 16)) for code in codes if _CODE_POINT.fullmatch(code))
    return drawn.translate(_INVISIBLE)


def _token(node: ElementNode, name: str) -> str:
    text = _characters(node)
    if name in ("mtext", "ms"):
        spaced = re.sub(r"\s+", " ", node.text) if node.text else text
        return rf"\text{{{re.sub(r'[{}$%&#_]', _escaped, spaced)}}}" if text else ""
    if text in WORDS["functions"]:
        return f"\\{text}"
    if variant := _VARIANTS.get(tree.attr(node, "mathvariant")):
        return rf"\{variant}{{{symbols(text)}}}"
    return rf"\mathrm{{{text}}}" if len(text) > 1 and text.isascii() and text.isalpha() else symbols(text)


def _escaped(match: re.Match[str]) -> str:
    return f"\\{match[0]}"


def symbols(text: str) -> str:
    """Italic letters have code points of their own, where TeX has plain ones."""
    plain = (unicodedata.normalize("NFKC", c) if c > "\uffff" or c == "ℎ" else c for c in text)
    return joined([SYMBOLS.get(character, character) for character in plain])


def joined(parts: list[str]) -> str:
    """A command's name ends where no letter follows."""
    written: list[str] = []
    for part in filter(None, parts):
        if written and part[0].isalnum() and _COMMAND_END.search(written[-1]):
            written.append(" ")
        written.append(part)
    return "".join(written)
