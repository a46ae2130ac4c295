"""Holds an answer against its page's record: what it has lost, and what it could have in common with other pages."""

from dataclasses import dataclass
from itertools import pairwise

from crawler.core.page import Page
from crawler.core.text.words import tokens
from crawler.store.outages.notice_digest import digest, without_ids
from crawler.store.records.versions import HOLLOW, Record, is_hollow

# The warnings of an answer that may lack a part.
_PARTIAL = ("truncated", "render-failed", "render-incomplete")
# An edit keeps more of a text's wording than this. A notice keeps less, even with some of the template around it.
_KEPT_BY_AN_EDIT = 0.8
# A page that keeps less than this of its wording has lost its own text, and of its length has shrunk.
_HALF = 0.5
# A forecast or a score is known by its figures. It is this short, or keeps this much of its labels, or has no more
# words than this to a figure. A longer number may be a request's.
_BRIEF, _KEPT_LABELS, _WORDS_PER_FIGURE, _DIGITS = 200, 0.25, 5, 3
# Whatever a notice quotes of the page, it opens or ends with this many words of its own.
_ENDS = 8


@dataclass(frozen=True, slots=True)
class Rewrite:
    """An answer that is more than an edit of the record."""

    #: Why it is worse on its face, if it is.
    reason: str | None
    has_shrunk: bool
    #: Digests that the same notice would have on other pages, each with its like for the old text, if that counts.
    traces: list[tuple[bytes, bytes]]

    @property
    def answer(self) -> bytes:
        """What stays the same if it comes again."""
        return self.traces[0][0]


def compare(old: Record, page: Page) -> Rewrite | None:
    before, text = old.get("text"), page.get("text")
    if not (before and isinstance(before, str) and isinstance(text, str)) or text == before or is_hollow(old):
        return None
    pairs = _pairs(before)
    kept = len(pairs & _pairs(text)) / len(pairs) if pairs else 1.0
    has_shrunk = kept < _HALF and len(text) < _HALF * len(before)
    warnings, earlier = page.get("warnings") or (), old.get("warnings") or ()
    part = next((warning for warning in _PARTIAL if warning in warnings), None)
    lacks_more = part == "truncated" or kept < _HALF or len(text) < len(before)
    # A page that never comes whole must be able to change all the same.
    if part and (has_shrunk or (lacks_more and part not in earlier)):
        # It need not break off at the same place in order to come again.
        return Rewrite(part, has_shrunk, [(digest([part]), b"")])
    reason = next((warning for warning in HOLLOW if warning in warnings and kept < _HALF), None if text else "empty")
    if kept >= _KEPT_BY_AN_EDIT and not reason:
        return None
    return Rewrite(reason, has_shrunk, _traces(old, page, kept, has_shrunk))


def traces_of_newcomer(page: Page) -> list[bytes]:
    return [new for new, _ in _traces({}, page, 0, has_shrunk=True)]


def _traces(old: Record, page: Page, kept: float, has_shrunk: bool) -> list[tuple[bytes, bytes]]:
    """Each is held against its like: pages that differed only in numbers prove nothing by doing so again."""
    titles = [" ".join(_words(record.get("title"))) for record in (old, page)]
    before, whole = _words(old.get("text")), _words(page.get("text"))
    text, shown = _without(titles, whole), _without(titles, _words(page.shown_text))
    wording, former = _wording(text), _wording(before)
    figures, is_brief = _figures(text), len(old.get("text") or "") < _BRIEF
    is_report = is_brief or kept >= _KEPT_LABELS or len(text) <= _WORDS_PER_FIGURE * len(figures)
    # The content step may have left the figures out. Beside a whole sentence they may be those of the template.
    figures = figures or (_figures(shown) if is_brief and len(wording) < _ENDS else [])
    has_subject = titles[0] == titles[1] or not set(titles[0].split()).isdisjoint(titles[1].split())
    if has_subject and is_report and figures:
        return [(digest(["=", *wording, *figures]), digest(before))]
    # A title may also be a word of the notice by chance. And siblings decide the text, but not what is shown.
    pairs = [(wording, former), (_wording(whole), former), (["=", *wording, *_figures(text)], before)]
    pairs += [(_wording(shown), former)] if shown else []
    for words in (wording, _wording(whole)) if has_shrunk and len(wording) >= _ENDS else ():
        pairs += [(["^", *words[:_ENDS]], former[:_ENDS]), ([*words[-_ENDS:], "$"], former[-_ENDS:])]
    return [(digest(new), digest(like)) for new, like in pairs]


def _pairs(text: str) -> set[tuple[str, str]]:
    """A text whose figures alone have changed has the same."""
    return set(pairwise(["", *("0" if word.isdigit() else word for word in tokens(text))]))


def _words(text: object) -> list[str]:
    return tokens(without_ids(str(text or "")))


def _without(titles: list[str], words: list[str]) -> list[str]:
    text = f" {'  '.join(words)} "
    for title in sorted(filter(None, titles), key=len, reverse=True):
        text = text.replace(f" {title.replace(' ', '  ')} ", "")
    return text.split()


def _wording(words: list[str]) -> list[str]:
    return [word for word in words if not any(map(str.isdigit, word))]


def _figures(words: list[str]) -> list[str]:
    return [word for word in words if 0 < sum(map(str.isdigit, word)) <= _DIGITS]
