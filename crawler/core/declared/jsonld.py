"""Reads JSON-LD, and mends the mistakes that templates commonly make in it."""

import json
import re
from typing import Any

import orjson

from crawler.core.declared.schema import SchemaGraph
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

_START = re.compile(r"[\[{]")
# A string is matched whole, so that what looks like a mistake inside it is left alone. A quote ends a string only
# where JSON can go on after it; any other is one that the template did not escape.
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\]++|\\.|"(?!\s*+(?:[:}\]]|,\s*+(?:["'{}\[\]\d/]|$)|//|/\*|$)|\s*?\n\s*+"))*+"?)
      | '(?P<single>(?:[^'\\]++|\\.)*+)'?
      | //[^\n]* | /\*.*?(?:\*/|\Z)
      | ,(?=\s*+[,}\]])""",
    re.S | re.X,
)
_IN_STRING = re.compile(r"""\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|\\'|["\\]""")
_MENDED = {'"': '\\"', "\\": "\\\\", "\\'": "'"}
_MISSING_COMMA = re.compile(r'(?<=["}\]\d])[ \t]*+\n(?=\s*+"[@\w]+"\s*:)')
_LENIENT = json.JSONDecoder(strict=False)


@per_document
def json_ld(document: Document) -> SchemaGraph:
    """Read all of a page's JSON-LD. A script that cannot be mended is passed over."""
    graph = SchemaGraph()
    for script in json_ld_scripts(document):
        _add(parse_json(script.raw_text), graph)
    return graph


@per_document
def json_ld_scripts(document: Document) -> list[Element]:
    return [script for script in document.find("script") if "ld+json" in script.get("type").lower()]


def parse_json(text: str) -> list[Any]:
    """List the values in a script, which may hold several, in a comment or a CDATA section."""
    try:
        return [orjson.loads(text)]
    except orjson.JSONDecodeError:
        pass
    text = text.replace("<![CDATA[", "")
    if '"' not in text:
        text = text.replace("&quot;", '"').replace("&#34;", '"')
    return _values(text) or _values(_MISSING_COMMA.sub(",", _TOKEN.sub(_mend, text)))


def _values(text: str) -> list[Any]:
    values, position = [], 0
    while start := _START.search(text, position):
        try:
            value, position = _LENIENT.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            break
        values.append(value)
    return values


def _mend(token: re.Match[str]) -> str:
    inner = token["string"][1:-1] if token["string"] else token["single"]
    return "" if inner is None else '"' + _IN_STRING.sub(lambda match: _MENDED.get(match[0], match[0]), inner) + '"'


def _add(values: list[Any], graph: SchemaGraph) -> None:
    stack = [(value, True) for value in reversed(values)]
    while stack:
        value, is_root = stack.pop()
        if type(value) is list:
            stack += [(inner, is_root) for inner in reversed(value) if type(inner) in (dict, list)]
        elif type(value) is dict:
            if "@graph" not in value or "@type" in value:
                graph.items.append(value)
                if is_root:
                    graph.roots.append(value)
            if isinstance(key := value.get("@id"), str) and len(value) > len(graph.by_id.get(key, ())):
                graph.by_id[key] = value
            stack += [(v, name == "@graph") for name, v in reversed(value.items()) if type(v) in (dict, list)]
