"""Fills the report's templates. Whatever comes from a page reaches them as escaped text or as JSON."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib import resources
from typing import Any

import orjson
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from crawler.core.version import VERSION

# The parts of each page's script, in order.
_SCRIPTS = {
    "changes": (),
    "inspector": ("common", "folding", "marks", "why", "inspector"),
    "overview": ("common", "folding", "marks", "search", "overview"),
}


@cache
def asset(name: str) -> str:
    return resources.files("crawler.tools.report.assets").joinpath(name).read_text("utf-8")


def render(name: str, data: object, /, **values: Any) -> str:
    """Give one whole page: ``NAME.jinja`` with ``NAME.css``, and its scripts, which read ``data``."""
    script = "".join(asset(f"{part}.js") for part in _SCRIPTS[name])
    template = _environment().get_template(f"{name}.jinja")
    return template.render(
        style=Markup(asset("common.css") + asset(f"{name}.css")),
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        data=Markup(to_json(data)),
        version=VERSION,
        **values,
    )


def to_json(data: object) -> str:
    """Give JSON that cannot end the ``<script>`` around it."""
    return orjson.dumps(data).decode().replace("<", "\\u003c")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["count"] = "{:,}".format
    return environment
