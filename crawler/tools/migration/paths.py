"""Gives each page and asset its path in the new site: its old one, unless that cannot be a file's name."""

import mimetypes
import re
import unicodedata
from hashlib import blake2b
from urllib.parse import unquote

#: The folders that a migration writes for itself.
REPORT, INCLUDES = "_migration", "_includes"

_PAGE = re.compile(r"\.[sx]?html?$", re.I)
# What Windows, macOS or Linux refuses in a name, hides or reads as a device.
_UNSAFE = re.compile(r'[\0-\x1f\x7f<>:"/\\|?*\ufffd\ufffe\uffff]|^[. ]|[. ]$')
_DEVICE = re.compile(r"^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))", re.I)
# A server runs a file that has one of these among its extensions.
_PROGRAM = re.compile(r"\.(?=(?:php\d?|phtml|cgi|aspx?|jsp|cfm)(?:\.|$))", re.I)
_PARSED = re.compile(r"\.(?=(?:[sx]?html?|shtm)(?:\.|$))", re.I)
_IN_QUERY = re.compile(r"[\W_]+")
# File systems allow 255 bytes in a name and 1,024 or more in a path, which starts with the folder's own.
_MAX_NAME = 200
_MAX_PATH = 700


def natural_path(key: str, *, with_host: bool) -> str | None:
    """Give the path at which a static server would look for a key, or ``None`` if the key has a query."""
    path = unquote(key if with_host else key.partition("/")[2])
    return None if "?" in key else f"{path}index.html" if key.endswith("/") else path


def source_name(path: str) -> str:
    """Give the name of the Markdown file from which a generator makes ``path``."""
    return _PAGE.sub(".md", path)


class NewPaths:
    """No two paths differ only in case, and none is both a file and a folder."""

    def __init__(self, *, with_host: bool) -> None:
        self._with_host = with_host
        self.paths: dict[str, str] = {}
        self._files = {REPORT, INCLUDES}
        self._folders: set[str] = set()

    def add_pages(self, keys: list[str]) -> None:
        """Those that can keep their path choose first."""
        wishes = {key: self._wish(key, None) for key in keys}
        for key in sorted(keys, key=lambda key: (self._is_renamed(key, wishes[key]), key.endswith("/"), key)):
            self._claim(key, wishes[key])

    def add_asset(self, key: str, media_type: str | None) -> str:
        return self._claim(key, self._wish(key, mimetypes.guess_extension(media_type or "") or ""))

    def is_renamed(self, key: str) -> bool:
        return self._is_renamed(key, self.paths[key])

    def _is_renamed(self, key: str, path: str) -> bool:
        return path != natural_path(key, with_host=self._with_host)

    def _wish(self, key: str, extension: str | None) -> str:
        """``extension`` is that of an asset's type, and ``None`` for a page."""
        location, _, query = key.partition("?")
        *folders, name = [unquote(part) for part in location.split("/")[not self._with_host :]]
        name = name or ("index.html" if extension is None else "index")
        stem, dot, suffix = name.rpartition(".")
        if extension is None:
            stem, suffix = (stem, dot + suffix) if _PAGE.search(name) else (name, ".html")
        elif not stem or len(suffix) > 16 or _PROGRAM.search(name) or _PARSED.search(name):
            stem, suffix = _PARSED.sub("-", _PROGRAM.sub("-", name)), extension
        else:
            suffix = dot + suffix
        stem = _PROGRAM.sub("-", stem)
        if query:
            stem += "-" + _IN_QUERY.sub("-", unquote(query)).strip("-")
        folders = [_safe(folder) for folder in folders if folder]
        name = _safe(stem, _UNSAFE.sub("_", f"x{suffix}")[1:])
        path = "/".join([*folders, name])
        return path if len(path.encode()) <= _MAX_PATH else f"{_digest(key)}/{name}"

    def _claim(self, key: str, wish: str) -> str:
        *folders, name = wish.split("/")
        path = ""
        for folder in folders:
            while _folded(path + folder) in self._files:
                folder += "_"
            self._folders.add(_folded(path + folder))
            path += f"{folder}/"
        # A page also holds the name of its Markdown file.
        while any(form in self._files or form in self._folders for form in _forms(path + name)):
            stem, dot, suffix = name.rpartition(".")
            name = f"{stem}-{_digest(key)}.{suffix}" if dot else f"{name}-{_digest(key)}"
        self._files.update(_forms(path + name))
        self.paths[key] = path + name
        return path + name


def _forms(path: str) -> set[str]:
    return {_folded(path), _folded(source_name(path))}


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _safe(stem: str, suffix: str = "") -> str:
    if len(stem.encode()) > _MAX_NAME:
        stem = f"{stem.encode()[: _MAX_NAME - 10].decode(errors='ignore')}-{_digest(stem)}"
    return _DEVICE.sub("_", _UNSAFE.sub("_", stem + suffix))


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=3).hexdigest()
