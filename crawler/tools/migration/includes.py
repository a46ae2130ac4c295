"""Resolves the server-side includes of a source file, as its server would have."""

import re
from collections.abc import Callable

from crawler.core.dom.encoding import WHATWG, decode
from crawler.core.urls.resolving import join

_DIRECTIVE = re.compile(r"<!--#([a-z]+)\b((?:(?!-->|<!--).){0,2000})-->", re.I | re.S)
_ARGUMENT = re.compile(r"""\b([a-z]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""", re.I)
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_KNOWN = frozenset({"echo", "exec", "flastmod", "fsize", "if", "include", "printenv", "set"})
# Files that include each other twice over would otherwise grow without bound.
_MAX_INCLUDES = 500
_MAX_DEPTH = 16
_MAX_LENGTH = 32 * 1024 * 1024
_MAX_VALUE = 8192


class Includes:
    """Expands one page. ``read`` gives the file at a URL, and ``root`` is the URL that a path from ``/`` starts at."""

    def __init__(self, read: Callable[[str], bytes | None], root: str, encoding: str | None) -> None:
        self._read, self._root = read, root
        self._content_type = encoding and f"text/html; charset={encoding.removeprefix(WHATWG)}"
        self._variables: dict[str, str] = {}
        self._count = self._length = 0
        #: The directives that were not carried out.
        self.unresolved: list[str] = []

    def expand(self, source: str, url: str, outer: tuple[str, ...] = ()) -> str:
        def replace(directive: re.Match[str]) -> str:
            if (name := directive[1].lower()) not in _KNOWN:
                return directive[0]
            arguments = {
                m[1].lower(): self._filled(m[2] or m[3] or m[4] or "") for m in _ARGUMENT.finditer(directive[2])
            }
            if (text := self._run(name, arguments, (*outer, url))) is None:
                self.unresolved.append(" ".join(f"{name} {directive[2]}".split()))
            return text or ""

        return _DIRECTIVE.sub(replace, source) if "<!--#" in source else source

    def _filled(self, value: str) -> str:
        return _VARIABLE.sub(lambda match: self._variables.get(match[1] or match[2], match[0]), value)[:_MAX_VALUE]

    def _run(self, name: str, arguments: dict[str, str], chain: tuple[str, ...]) -> str | None:
        if name == "set" and "var" in arguments:
            self._variables[arguments["var"]] = arguments.get("value", "")
            return ""
        if name == "echo" and (value := self._variables.get(arguments.get("var", ""))) is not None:
            if arguments.get("encoding") == "none":
                return value
            return value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
        if name == "include" and (path := arguments.get("virtual") or arguments.get("file")):
            return self._include(path, chain)
        return None

    def _include(self, path: str, chain: tuple[str, ...]) -> str | None:
        if (url := join(self._root, path.lstrip("/")) if path.startswith("/") else join(chain[-1], path)) is None:
            return None
        self._count += 1
        if url in chain or len(chain) > _MAX_DEPTH or self._count > _MAX_INCLUDES or self._length > _MAX_LENGTH:
            return None
        if (body := self._read(url)) is None:
            return None
        self._length += len(body)
        return self.expand(decode(body, self._content_type).text, url, chain)
