"""What a caller may ask for."""

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from crawler.core.errors import PageError, SitemillError, unknown
from crawler.core.profiles.profile import load_profile
from crawler.core.profiles.spec import shipped_profiles
from crawler.core.structure.groups.examples import ExampleMatcher
from crawler.core.urls.credentials import without_credentials
from crawler.crawl.frontier.seeds import Seed, read_seed
from crawler.tools.views import VIEWS

# Twice what a crawl compares a page with.
MAX_SIBLINGS = 16

_FAULT = re.compile(r"(?P<what>.*) - at `\$\.(?P<key>\w+)(?P<index>\[\d+\])?`", re.S)
_KINDS = {"siblings": 'a list of URLs, or "auto"', "like": "a text or a list of texts"}
_Url = Annotated[str, Meta(max_length=8192)]
_Example = Annotated[str, Meta(max_length=200)]


class Order(Struct, forbid_unknown_fields=True):
    """One page to extract. It needs url or html. A key that is null counts as left out."""

    url: Annotated[_Url | None, Meta(description="The page to fetch. Beside html, only the base of its links.")] = None
    html: Annotated[str | None, Meta(description="The page itself.")] = None
    siblings: Annotated[
        Annotated[list[_Url], Meta(max_length=MAX_SIBLINGS)] | Literal["auto"] | None,
        Meta(description="URLs of other pages of the site, or auto to have some found, as for a url alone."),
    ] = None
    view: Annotated[str, Meta(description="The form of the answer.")] = field(name="as", default="json")
    like: Annotated[
        _Example | Annotated[list[_Example], Meta(max_length=50)] | None,
        Meta(description="Keep only the groups that hold such a value."),
    ] = None
    profile: Annotated[str | None, Meta(description="A shipped profile, or one that was named at start.")] = None

    @property
    def examples(self) -> tuple[str, ...]:
        return (self.like,) if isinstance(self.like, str) else tuple(self.like or ())

    @property
    def finds_siblings(self) -> bool:
        return self.siblings == "auto" or (self.siblings is None and self.html is None and self.view != "tree")

    @property
    def sibling_urls(self) -> list[str]:
        return self.siblings if isinstance(self.siblings, list) else []


def offered_profiles(named: Iterable[str]) -> dict[str, str]:
    """Map each name that a caller may give to what ``load_profile`` takes. The first is the default."""
    own: dict[str, str] = {}
    for name in named:
        own[label := load_profile(name).name] = name
        if own.setdefault(Path(label).stem, name) != name:
            raise SitemillError(f"two profiles would both be called {Path(label).stem!r}: rename one file")
    return own | {name: name for name in ("default", *shipped_profiles()) if name not in own}


def read_json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise PageError("bad-request", f"the body is not JSON: {error}") from None


def read_order(given: object, profiles: Collection[str]) -> Order:
    """Check all that can be checked before anything is fetched."""
    try:
        if not isinstance(given, dict):
            raise SitemillError('the body must be a JSON object, such as {"url": "https://example.org/"}')
        if wrong := [key for key in given if key not in Order.__struct_encode_fields__]:
            raise unknown("key", wrong[0][:100], Order.__struct_encode_fields__)
        given = {key: "auto" if (key, value) == ("siblings", ["auto"]) else value for key, value in given.items()}
        order = msgspec.convert({key: value for key, value in given.items() if value is not None}, Order)
        _check(order, profiles)
    except msgspec.ValidationError as error:
        raise PageError("bad-request", _in_words(str(error))) from None
    except (SitemillError, ValueError) as error:
        raise PageError("bad-request", str(error)) from None
    return order


def _in_words(fault: str) -> str:
    """Say what the validator has found as a caller would: by the key, and in characters or values."""
    if not (parts := _FAULT.fullmatch(fault)):
        return fault
    what, key = parts["what"], f"each value of {parts['key']}" if parts["index"] else parts["key"]
    if too_long := re.fullmatch(r"Expected `(\w+)` of length <= (\d+)", what):
        return f"{key} may have at most {int(too_long[2]):,} {'characters' if too_long[1] == 'str' else 'values'}"
    return f"{key} must be {'a text' if parts['index'] else _KINDS.get(key, 'a text')}"


def _check(order: Order, profiles: Collection[str]) -> None:
    if order.url is None and order.html is None:
        raise SitemillError("give url or html")
    if order.url is None and order.finds_siblings:
        raise SitemillError("siblings are found by the page's links, so html needs its url beside it")
    if order.view not in VIEWS:
        raise unknown("value of as", order.view[:100], VIEWS)
    if order.profile is not None and order.profile not in profiles:
        raise unknown("profile", order.profile[:100], profiles)
    for url in order.sibling_urls if order.url is None else [order.url, *order.sibling_urls]:
        seed_of(url)
    if order.examples:
        ExampleMatcher(order.examples)


def seed_of(url: str) -> Seed:
    """A crawl would guess at a bare name, but a caller who sends one is more likely to mean a file."""
    try:
        if url.lstrip().lower().startswith(("http://", "https://")):
            return read_seed(url.strip())
    except SitemillError:
        pass
    raise SitemillError(f"{without_credentials(url)[:200]!r} is not a URL that starts with http:// or https://")
