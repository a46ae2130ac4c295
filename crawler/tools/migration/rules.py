"""The rules of a migration: which pages form a group, what to take from them, and which template they get."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from crawler.tools.migration.derivation import Selectors
from crawler.tools.migration.frames.frame import Frame
from crawler.tools.migration.grouping import best_fit
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.rules.tree import RuleTree

# Rules and the content step differ a little on most pages. Below this share, more than a paragraph in five is gone.
DEFAULT_RESCUE = 0.8


@dataclass(frozen=True, slots=True)
class Group:
    """A page belongs to it by its ``frame``, or by a person's selector ``match``."""

    name: str
    frame: Frame = ()
    selectors: Selectors = field(default_factory=Selectors)
    match: str | None = None
    template: str | None = None


@dataclass(frozen=True, slots=True)
class Rules:
    groups: Sequence[Group]
    #: Templates by a pattern for the new path. The first that matches wins.
    templates: dict[str, str] = field(default_factory=dict)
    #: The content step migrates a page if the group's fragments hold less than this share of its text.
    rescue_below: float = DEFAULT_RESCUE

    def group_of(self, judged: JudgedPage, tree: RuleTree) -> Group | None:
        for group in self.groups:
            if group.match and any(tree.matches(group.match)):
                return group
        framed = [group for group in self.groups if not group.match]
        best = best_fit(judged, [group.frame for group in framed])
        return None if best is None else framed[best]

    def template_of(self, path: str, group: Group | None) -> str | None:
        by_path = (template for pattern, template in self.templates.items() if fnmatchcase(path, pattern.lstrip("/")))
        return next(by_path, group.template if group else None)
