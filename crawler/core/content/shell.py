"""Tells a page that only a browser can fill from one that simply has little to say."""

import re
from functools import lru_cache

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element

# A shell shows at most a menu, a footer and a word of apology: this many characters outside links.
_MAX_TEXT = 300
# With less text than this, even a script that names no framework is taken to be what fills the page.
_NEXT_TO_NOTHING = 25
# A footer, or a request for consent with its list of purposes, is shorter than this.
_MAX_FRAME = 5000
# Outside its frame a shell shows at most a headline and a few labels.
_MAX_OWN = 120
# A footer that is not marked as one is no longer than this.
_MAX_AROUND_APP = 1000
_MEDIA = ("img", "frame", "iframe", "video", "canvas")
_PLACES = "main,[role=main],[aria-busy=true],[id$=-app]:empty,[data-page]:empty"
_FRAME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|global|app)[-_]?)?"
    r"(?:header|footer|nav|navbar|navigation|menu|banner|contentinfo|masthead|colophon|legal)(?![a-z])"
)
_CONSENT_NAME = re.compile(
    r"cookie|consent|gdpr|onetrust|didomi|usercentrics|dialog|cmpbox|qc-cmp|privacy-(?:wall|banner)"
)
_CONSENT = re.compile(r"cookie|consent|einwillig|zustimm|personal data", re.I)
_MOUNTS = (
    "#root,#app,#__next,#__nuxt,#___gatsby,#svelte,#react-root,#app-root,#main-app,#q-app,"
    "app-root,[ng-app],[ng-view],[ui-view],[data-reactroot],router-view"
)
_SCRIPTS = 'script:not([type*="json" i])'
_PLEA = re.compile(r"javascript", re.I)
_WAITING = re.compile(
    r"\W*(?:loading|please wait|laden|lädt|chargement|cargando|загрузка|読み込み中|加载中)\b.{0,20}", re.I
)


def shell_warning(document: Document, text: str) -> str | None:
    """Name what keeps a page from showing its content, if anything does. ``text`` is the content that was found."""
    if _is_blank(document, text):
        return "needs-javascript"
    if len(text) > _MAX_FRAME:
        return None
    if (own := _own_text(document)) is None:
        return "needs-javascript" if len(text) <= _MAX_AROUND_APP and _is_around_app(document) else None
    if document.select_one(_SCRIPTS) is not None and _awaits_script(document, own):
        return "needs-javascript"
    shown = (block for block in document.blocks if not block.hidden and len(block.text) > _NEXT_TO_NOTHING)
    asks = any(_CONSENT.search(block.text) and _frame_of(block.element) == "consent" for block in shown)
    has_media = any(_frame_of(medium) is None for medium in document.find(*_MEDIA))
    # A page about cookies has a headline of its own.
    is_bare = not has_media and _length(own) < _NEXT_TO_NOTHING and all(block.tag != "h1" for block in own)
    return "block-page" if asks and is_bare else None


def _own_text(document: Document) -> list[Block] | None:
    """List what is shown outside the frame of the site, or give ``None`` if that is enough to be a page."""
    own, length = [], 0
    # On a real page, the longest blocks settle it.
    for block in sorted(document.blocks, key=lambda block: -len(block.text)):
        if not block.hidden and not _is_apology(block) and _frame_of(block.element) is None:
            own.append(block)
            if (length := length + len(block.text)) > _MAX_OWN:
                return None
    return own


def _awaits_script(document: Document, own: list[Block]) -> bool:
    """Tell whether the place for the content is empty, or says that it is being filled."""
    for mount in document.select(f"{_MOUNTS},{_PLACES}"):
        inside = [block for block in own if mount.first_block <= block.index < mount.end_block]
        if not inside and _frame_of(mount) is None and not mount.holds(*_MEDIA, "form"):
            return True
    if [block.tag for block in own] == ["h1"] and _is_bare_headline(document, own[0]):
        return True
    return _length(own) < _NEXT_TO_NOTHING and any(
        _is_apology(block) and _frame_of(block.element) is None for block in document.blocks
    )


def _is_bare_headline(document: Document, headline: Block) -> bool:
    """Tell whether all that follows the headline is an empty box that a script can find by its name."""
    holder = next((box for box in headline.element.ancestors() if box.tag in ("main", "body")), document.root)
    if any(_frame_of(other) is None for other in document.descendants(holder, *_MEDIA, "form", "audio", "object")):
        return False
    boxes = (box for box in document.select("div[id]:empty,section[id]:empty", holder) if _frame_of(box) is None)
    return any(box.first_block == headline.index + 1 for box in boxes)


def _is_around_app(document: Document) -> bool:
    """An application's root is empty, and a lesser heading follows it, as in a footer's first column."""
    if document.select_one(_SCRIPTS) is None or document.select_one("h1,h2,main,article,[role=main]") is not None:
        return False
    roots = (root for root in document.select(_MOUNTS) if root.parent and root.parent.tag == "body")
    empty = (root for root in roots if root.first_block == root.end_block and not root.holds(*_MEDIA))
    return any(block.kind == "heading" for root in empty for block in document.blocks[root.end_block :][:1])


def _is_apology(block: Block) -> bool:
    return len(block.text) < _MAX_OWN and bool(_WAITING.fullmatch(block.text) or _PLEA.search(block.text))


def _length(blocks: list[Block]) -> int:
    return sum(len(block.text) - block.link_length for block in blocks)


def _frame_of(element: Element) -> str | None:
    """Tell whether an element is in a request for ``consent``, or in the rest of the site's ``frame``."""
    found = None
    for around in (element, *element.ancestors()):
        if around.tag in ("body", "html"):
            break
        is_consent, is_frame = _naming(f"{around.tag} {around.get('role')} {around.get('id')} {around.classes}".lower())
        # A wrapper of the whole page may be named after its header, or after the state of its cookies.
        if is_consent and not around.holds("main", "article", "footer", "nav"):
            found = "consent"
        elif not found and is_frame and not around.holds("main", "article"):
            found = "frame"
    return found


@lru_cache(maxsize=1024)
def _naming(names: str) -> tuple[bool, bool]:
    return bool(_CONSENT_NAME.search(names)), bool(_FRAME_NAME.search(names))


def _is_blank(document: Document, text: str) -> bool:
    if len(text) > _MAX_TEXT or document.select_one(_SCRIPTS) is None:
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
