"""The forms in which ``sitemill distill --as`` prints a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crawler.core.dom.outline import outline
from crawler.core.page import Page
from crawler.core.profiles.profile import Profile, load_profile
from crawler.store.records.writer import to_line


@dataclass(frozen=True, slots=True)
class OutputForm:
    #: The steps that are turned on if the profile lacks them.
    steps: tuple[str, ...]
    show: Callable[[Page, Profile], str]
    media_type: str = "text/plain"

    def profile(self, name: str, like: Sequence[str] = (), also: Sequence[str] = ()) -> Profile:
        """Load a profile with what this form needs. With ``like``, only the groups that hold such a value are kept."""
        steps = (*self.steps, *(["groups"] if like else []), *also)
        return load_profile(name, steps, {"groups": {"like": list(like)}} if like else {})


def _groups(page: Page, profile: Profile) -> str:
    from crawler.core.structure.groups.display import display

    return display(page["groups"])


def _tree(page: Page, profile: Profile) -> str:
    page.read_whole()
    reasons = page.selection.reasons if page.selection and page.siblings else []
    return outline(page.document, {index for index, reason in enumerate(reasons) if reason == "template"})


def _report(page: Page, profile: Profile) -> str:
    from crawler.tools.report.inspector import inspect

    return inspect(page)


VIEWS = {
    "text": OutputForm(("content",), lambda page, _: page["text"]),
    "markdown": OutputForm(("markdown",), lambda page, _: page["markdown"], "text/markdown"),
    "html": OutputForm(("html",), lambda page, _: page["html"], "text/html"),
    "json": OutputForm((), lambda page, _: to_line(page.to_dict()).decode().rstrip(), "application/json"),
    "tree": OutputForm((), _tree),
    "groups": OutputForm(("entities", "groups"), _groups),
    "report": OutputForm(("content", "metadata", "sentences", "entities", "groups", "product"), _report, "text/html"),
}
