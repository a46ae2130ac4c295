"""What the service has its workers do. Each job parses its page itself, so none waits for one particular worker."""

import gc
import pickle
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from crawler.core.distiller import run_profile, sibling_of
from crawler.core.dom.skeleton import Skeleton
from crawler.core.errors import PageError
from crawler.core.layout.template.choice import choose_siblings, same_layout
from crawler.core.page import Page
from crawler.core.pipelines.step import run_stages
from crawler.core.profiles.profile import Profile
from crawler.core.urls.keys import Address
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.workers.jobs import is_drop
from crawler.crawl.workers.unarchived import survey
from crawler.tools.views import VIEWS


class Recipe(NamedTuple):
    profile: str
    view: str
    like: tuple[str, ...]
    timings: bool


class Lack(NamedTuple):
    """A page's layout has too few siblings, and its links may lead to more."""

    skeleton: Skeleton
    links: list[Address]


def with_named(recipe: Recipe, page: Page, siblings: list[Page]) -> bytes:
    return _answer(recipe, lambda profile: run_profile(profile, page, siblings))


def with_found(
    recipe: Recipe, page: Page, known: list[tuple[Skeleton, bytes]], count: int, sought: list[Skeleton] | None
) -> bytes | Lack:
    """``known`` are a site's pages, and ``sought`` its layouts that have had a search, unless no more may have one."""
    skeletons = [skeleton for skeleton, _ in known]
    if skeleton := survey(page, None)[1]:
        if sought is not None and len(same_layout(skeleton, skeletons)) < count and not same_layout(skeleton, sought):
            return Lack(skeleton, survey(page, LinkOptions())[0])
        page.siblings = [pickle.loads(known[position][1]) for position in choose_siblings(skeleton, skeletons, count)]
    return _answer(recipe, lambda profile: run_stages(profile.stages, page))


def fingerprint(recipe: Recipe, sibling: Page) -> bytes:
    """It stays pickled, since only the few that a page chooses need be unpacked."""
    return pickle.dumps(sibling_of(_profile(recipe).stages, sibling), pickle.HIGHEST_PROTOCOL)


@lru_cache(maxsize=32)
def _profile(recipe: Recipe) -> Profile:
    return VIEWS[recipe.view].profile(recipe.profile, recipe.like)


def _answer(recipe: Recipe, run: Callable[[Profile], Page]) -> bytes:
    try:
        page = run(profile := _profile(recipe))
    except Exception as error:
        if is_drop(error):
            raise PageError("dropped", f"a step dropped the page: {error}") from None
        raise
    if recipe.timings:
        page["timings"] = page.timings
    shown = VIEWS[recipe.view].show(page, profile)
    if recipe.view == "report":
        # Jinja leaves a cycle of few objects and many bytes. A worker's collector would let hundreds pile up.
        gc.collect()
    return f"{shown}\n".encode(errors="replace")
