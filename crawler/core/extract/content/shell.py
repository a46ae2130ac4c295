"""Tells a page that only a browser can fill from one that simply has little to say."""

import re

from crawler.core.dom.document import Document

# A shell shows at most a menu, a footer and a word of apology: this many characters outside links.
_MAX_TEXT = 300
# With less text than this, even a script that names no framework is taken to be what fills the page.
_NEXT_TO_NOTHING = 25
_MOUNTS = (
    "#root,#app,#__next,#__nuxt,#___gatsby,#svelte,#react-root,#app-root,#main-app,#q-app,"
    "app-root,[ng-app],[ng-view],[ui-view],[data-reactroot],router-view"
)
_SCRIPTS = 'script:not([type*="json" i])'
_PLEA = re.compile(r"javascript", re.I)
_WAITING = re.compile(
    r"\W*(?:loading|please wait|laden|lädt|chargement|cargando|загрузка|読み込み中|加载中)\b.{0,20}", re.I
)


def needs_javascript(document: Document, text: str) -> bool:
    """``text`` is the content that was found."""
    if len(text) > _MAX_TEXT or not document.select(_SCRIPTS):
        return False
    shown = [block for block in document.blocks if not block.hidden and not _WAITING.fullmatch(block.text)]
    if any(_PLEA.search(block.text) for block in document.blocks if block.hidden == "noscript" or len(shown) == 1):
        shown = [block for block in shown if not _PLEA.search(block.text)]
        if sum(len(block.text) for block in shown if block.text in text) < _NEXT_TO_NOTHING:
            return True
    filled = {block.index for block in shown}
    mounts = document.select(_MOUNTS)
    if any(filled.isdisjoint(range(mount.first_block, mount.end_block)) for mount in mounts):
        return sum(len(block.text) - block.link_length for block in shown) <= _MAX_TEXT
    return not shown and not document.find("img", "frame", "iframe", "video")
