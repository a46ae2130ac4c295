"""The forms in which ``sitemill distill --as`` prints a page."""

from collections.abc import Callable
from dataclasses import dataclass

from crawler.core.dom.outline import outline
from crawler.core.page import Page
from crawler.core.profiles.profile import Profile
from crawler.store.records import to_line


@dataclass(frozen=True, slots=True)
class OutputForm:
    #: The steps that are turned on if the profile lacks them.
    steps: tuple[str, ...]
    show: Callable[[Page, Profile], str]


def _groups(page: Page, profile: Profile) -> str:
    from crawler.core.extract.groups.display import display

    return display(page["groups"])


def _report(page: Page, profile: Profile) -> str:
    from crawler.tools.report.inspector import inspect

    return inspect(page, stage=next(stage for stage in profile.stages if stage.name == "content"))


VIEWS = {
    "text": OutputForm(("content",), lambda page, _: page["text"]),
    "markdown": OutputForm(("markdown",), lambda page, _: page["markdown"]),
    "html": OutputForm(("html",), lambda page, _: page["html"]),
    "json": OutputForm((), lambda page, _: to_line(page.to_dict()).decode().rstrip()),
    "tree": OutputForm((), lambda page, _: outline(page.document)),
    "groups": OutputForm(("entities", "groups"), _groups),
    "report": OutputForm(("content", "sentences", "entities", "groups"), _report),
}
