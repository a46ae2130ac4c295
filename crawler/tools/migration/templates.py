"""Loads Jinja templates, and fills them. A page's text is only ever a value in one."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from crawler.core.errors import SitemillError
from crawler.core.textfile import read_text
from crawler.tools.migration.markdown import plain
from crawler.tools.migration.paths import INCLUDES

#: The shipped templates, and the files that each needs beside its pages.
SHIPPED: dict[str, dict[str, str]] = {
    "html": {},
    "ssi": {
        ".htaccess": "htaccess.txt",
        **{f"{INCLUDES}/{part}.html": f"ssi-{part}.txt" for part in ("head", "header", "footer")},
    },
    "markdown": {},
}

# YAML reads JSON's strings. These would end a line in it, or start an expression or a directive.
_ACTIVE_IN_YAML = re.compile("[{<\x7f-\x9f\u2028\u2029\ufeff]")


@dataclass(frozen=True, slots=True)
class PageTemplate:
    name: str
    template: jinja2.Template
    is_markdown: bool
    #: Files to write once, by their path. A person's later changes to them are kept.
    companions: Mapping[str, str]

    def render(self, values: Mapping[str, Any]) -> str:
        try:
            return self.template.render(values)
        except Exception as error:  # A template is a user's program.
            raise SitemillError(f"the template {self.name} cannot be filled: {_cause(error)}") from None


def shipped_text(name: str) -> str:
    return resources.files(__package__).joinpath("shipped", name).read_text("utf-8")


def load_template(name: str) -> PageTemplate:
    """``name`` is that of a shipped template, or a file. One with ``.md`` among its extensions writes Markdown."""
    path, word = Path(name).expanduser(), name.lower()
    if word not in SHIPPED and not path.is_file():
        raise SitemillError(f"there is no template {name}: name a file, or one of {', '.join(SHIPPED)}")
    if word not in SHIPPED and not read_text(path).strip():
        raise SitemillError(f"the template {name} is empty")
    is_markdown = word == "markdown" or any(suffix.lower() in (".md", ".markdown") for suffix in path.suffixes)

    def source(wanted: str) -> str | None:
        if wanted in SHIPPED:
            return shipped_text(f"{wanted}.jinja")
        return read_text(file) if word not in SHIPPED and (file := path.parent / wanted).is_file() else None

    environment = environment_for(jinja2.FunctionLoader(source), is_markdown=is_markdown)
    try:
        template = environment.get_template(word if word in SHIPPED else f"./{path.name}")
    except jinja2.TemplateError as error:
        raise SitemillError(f"the template {name} cannot be read: {_cause(error)}") from None
    files = SHIPPED.get(word, {})
    companions = {place: environment.from_string(shipped_text(file)).render() for place, file in files.items()}
    return PageTemplate(name, template, is_markdown, companions)


def environment_for(loader: jinja2.BaseLoader | None, *, is_markdown: bool = False) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=loader,
        autoescape=not is_markdown,
        finalize=_as_markdown if is_markdown else lambda value: "" if value is None else value,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    environment.filters["yaml"] = _yaml
    environment.globals["print_style"] = Markup(shipped_text("print.txt").strip())
    return environment


def _as_markdown(value: Any) -> str:
    if isinstance(value, Markup):
        return value
    return "" if value is None else plain(str(value))


def _yaml(value: Any) -> Markup:
    if isinstance(value, list | tuple):
        return Markup(f"[{', '.join(map(_yaml, value))}]")
    if isinstance(value, dict):
        return Markup("{ " + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + " }")
    return Markup(_ACTIVE_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)))


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no file {error.name} beside it"
    if isinstance(error, jinja2.TemplateSyntaxError):
        return f"line {error.lineno}: {error.message}"
    return str(error)
