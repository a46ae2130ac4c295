"""The page to try the service on. It has no script."""

import json
from collections.abc import Collection, Mapping
from functools import cache
from importlib import resources
from typing import Any
from urllib.parse import parse_qsl

from jinja2 import Environment, Template

from crawler.core.errors import PageError

_VIEWS = {
    "text": "Text",
    "markdown": "Markdown",
    "tree": "Tree",
    "groups": "Groups",
    "json": "Record",
    "report": "Inspector",
}


def read_fields(body: bytes) -> dict[str, str]:
    try:
        fields = dict(parse_qsl(body.decode(), max_num_fields=20))
    except ValueError:
        raise PageError("bad-request", "the body is not from this form") from None
    # Whoever names a value wants to see its groups, and these views have none.
    is_unseen = fields.get("like", "").strip() and fields.get("as") in ("text", "markdown", "tree")
    return fields | {"as": "groups"} if is_unseen else fields


def as_asked(fields: Mapping[str, str]) -> dict[str, Any]:
    """Give the JSON that a filled form stands for."""
    given: dict[str, Any] = {
        key: fields[key] for key in ("url", "html", "as", "profile") if fields.get(key, "").strip()
    }
    if "html" in given:
        # A browser sends each line break as two characters, which would shift every source range.
        given["html"] = given["html"].replace("\r\n", "\n")
    if (siblings := fields.get("siblings", "").split()) or "auto" not in fields:
        given["siblings"] = siblings
    elif "html" not in given and "url" in given:
        given["siblings"] = "auto"
    return given | {"like": [line for line in fields.get("like", "").splitlines() if line.strip()]}


def form(
    profiles: Collection[str], fields: Mapping[str, str] | None = None, answer: bytes = b"", cause: str = ""
) -> str:
    fields = {"as": "text", "auto": "on"} if fields is None else fields
    shown = answer.decode()
    if shown and fields.get("as", "json") == "json":
        shown = json.dumps(json.loads(shown), ensure_ascii=False, indent=2)
    return _template().render(views=_VIEWS, profiles=profiles, fields=fields, answer=shown, cause=cause)


@cache
def _template() -> Template:
    source = resources.files("crawler.tools.service").joinpath("form.jinja").read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
