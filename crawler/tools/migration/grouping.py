"""Finds the frames that a site's pages share, by sorting their trails into a tree. No two pages are compared."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from crawler.tools.migration.frames.frame import Fitting, Frame, Level, difference, name_of
from crawler.tools.migration.frames.parts import tag_of
from crawler.tools.migration.judged import JudgedPage, PathStep

# Two pages may be alike by chance, unless the site has hardly any more.
_MIN_PAGES = 3
_SMALL_SITE = 10
# A variant of a frame is a group of its own if it has this share of the site's pages.
_VARIANT = 0.08
# A frame that goes on inside another's window needs this share.
_REFINEMENT = 0.03
# An element is the window if this share of the pages spread their content over its parts.
_WINDOW = 0.3
# A level is part of the frame if this share of its pages leave the same text or picture behind there.
_SHARED = 0.5
# Pages with nothing around their content are a group only where they are the rule, and not the odd ones out.
_BARE = 0.2
# A window must hold more than this share of a page's content to rank first, and all of it on this share of its pages.
_MOST = 0.5

Trail = Sequence[PathStep]


def least_pages(count: int) -> int:
    """Give the size of the smallest group on a site of ``count`` pages."""
    return _MIN_PAGES if count >= _SMALL_SITE else 2


def find_frames(trails: Sequence[Trail], site_size: int | None = None) -> list[Frame]:
    """``site_size`` is needed if the trails are only the remainder of a site."""
    search = _Search(trails, site_size or len(trails))
    search.descend((), [trail for trail in trails if trail], inside=False, closed=False)
    return search.frames


def best_fit(judged: JudgedPage, frames: Sequence[Frame]) -> int | None:
    """Find the most specific of the frames that fit a page. Their order does not matter.

    A menu on the left and one on the right have the same tags, so a window must also hold some of the content.
    """
    fitting, ranks = Fitting(judged.document), []
    for index, frame in enumerate(frames):
        if (fit := fitting.fit(frame)) and (share := judged.share_in(fit.window)):
            has_headline = judged.headline in range(fit.window.first_block, fit.window.end_block)
            ranks.append((share > _MOST, fit.specificity, share, has_headline, name_of(frame), index))
    return max(ranks)[-1] if ranks else None


class _Search:
    def __init__(self, trails: Sequence[Trail], site_size: int) -> None:
        self.frames: list[Frame] = []
        self._least, self._site_size = least_pages(site_size), site_size
        self._variant = max(self._least, _VARIANT * len(trails))
        self._refinement = max(self._least, _REFINEMENT * len(trails))
        self._uses = Counter(
            label for trail in trails for label in {x for step in trail if step.level for x in step.level.labels}
        )

    def descend(self, frame: Frame, trails: list[Trail], *, inside: bool, closed: bool) -> list[Trail]:
        """Find the frames that start with ``frame``, and give back the trails that none of them took.

        ``inside`` says that chrome has been passed on some level, and ``closed`` that ``frame`` can end here.
        """
        depth = len(frame)
        left = [trail for trail in trails if trail[depth].level is None]
        if inside and len(left) >= _WINDOW * len(trails):
            left = trails
        else:
            for level, members in self._branches(trails, depth).items():
                is_all = len(trails) - len(members) < self._least
                is_lossy = closed and sum(trail[depth].is_lossy for trail in members) > _MOST * len(members)
                if is_lossy or len(members) < (self._refinement if inside and not is_all else self._least):
                    left += members
                    continue
                sheds = _sheds_chrome(members, depth)
                wraps = closed and is_all and level.is_bare
                left += self.descend((*frame, level), members, inside=inside or sheds, closed=sheds or wraps)
        if closed and len(left) >= self._least:
            self.frames.append(frame)
            return []
        return left if inside else self._by_ends(frame, left)

    def _branches(self, trails: list[Trail], depth: int) -> dict[Level, list[Trail]]:
        """Sort trails by their next level. A rare variant joins the common level that is most like it."""
        variants = defaultdict[Level, list[Trail]](list)
        for trail in trails:
            if level := trail[depth].level:
                variants[self._general(level)].append(trail)
        branches: dict[Level, list[Trail]] = {}
        common: list[Level] = []
        for level, members in sorted(variants.items(), key=lambda item: -len(item[1])):
            near = [(count, i) for i, other in enumerate(common) if (count := difference(other, level)) is not None]
            if near and len(members) < self._variant:
                branches[common[min(near)[1]]] += members
            else:
                branches[level] = members
                # Levels that are seen once cannot be common, but the first few may yet gather enough variants.
                if len(members) > 1 or len(common) < _SMALL_SITE:
                    common.append(level)
        return branches

    def _general(self, level: Level) -> Level:
        """Take off the names that single pages have."""

        def general(label: str) -> str:
            return label if self._uses[label] >= self._least else tag_of(label)

        return Level(tuple(map(general, level.before)), general(level.inner), tuple(map(general, level.after)))

    def _by_ends(self, frame: Frame, trails: list[Trail]) -> list[Trail]:
        """Group the pages whose content has no element of its own, by what comes before it and after it."""
        alike = defaultdict[Level, list[Trail]](list)
        for trail in trails:
            alike[trail[len(frame)].ends].append(trail)
        left: list[Trail] = []
        for ends, members in alike.items():
            is_plain = all(level.is_bare for level in frame) and len(members) >= _BARE * self._site_size
            if len(members) >= self._least and (is_plain or not ends.is_bare):
                self.frames.append((*frame, ends))
            else:
                left += members
        return left


def _sheds_chrome(trails: list[Trail], depth: int) -> bool:
    marks = Counter(mark for trail in trails for mark in trail[depth].marks)
    return max(marks.values(), default=0) >= max(2, _SHARED * len(trails))
