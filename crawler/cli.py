"""The ``sitemill`` command: ``scrapy``, with Sitemill as the project from any folder."""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from crawler import commands
from crawler.core.errors import unknown
from crawler.core.version import VERSION

if TYPE_CHECKING:
    from scrapy.settings import Settings

# In the order in which a new user needs them.
_EVERYDAY = ("crawl", "map", "search", "export", "stats", "report", "distill")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] in (["--version"], ["-V"]):
        print(f"sitemill {VERSION}")
        return
    from scrapy.cmdline import execute

    # Another project's scrapy.cfg in this folder must not take over, and a user's steps and settings lie here.
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "crawler.settings")
    sys.path.append(os.getcwd())  # noqa: PTH109
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(_usage())
    elif error := _wrong_command(arguments[0]):
        print(f"sitemill: {error}", file=sys.stderr)
        sys.exit(2)
    else:
        execute(["sitemill", *arguments], _settings_for(arguments[0]))


def _settings_for(command: str) -> "Settings | None":
    """Scrapy would import every command, and so all the tools, in order to run one."""
    from scrapy.utils.project import get_project_settings

    settings = get_project_settings()
    is_ours = any(module.name == command for module in iter_modules(commands.__path__))
    if not is_ours or settings["COMMANDS_MODULE"] != commands.__name__:
        return None
    settings["COMMANDS_MODULE"] = f"{commands.__name__}.{command}"
    return settings


def _wrong_command(word: str) -> str | None:
    """Scrapy's own message would send the user to ``scrapy``. Another project may have commands of its own."""
    if word.startswith("-") or os.environ["SCRAPY_SETTINGS_MODULE"] != "crawler.settings":
        return None
    from scrapy import commands as stock

    names = sorted({module.name for module in iter_modules([*commands.__path__, *stock.__path__])} - {"base"})
    if "." in word or "://" in word:
        return "name a command first, as in: sitemill crawl https://example.org/"
    return None if word in names else str(unknown("command", word, names))


def _usage() -> str:
    lines = [
        f"Sitemill {VERSION} turns websites into a clean text corpus.",
        "",
        "Usage: sitemill COMMAND [options]",
        "Start: sitemill crawl https://example.org/",
        "",
    ]
    listed = {}
    for module in iter_modules(commands.__path__):
        for value in vars(import_module(f"{commands.__name__}.{module.name}")).values():
            if hasattr(value, "short_desc") and value.__module__.endswith(f".commands.{module.name}"):
                listed[module.name] = f"  {module.name:<11} {value().short_desc()}"
    lines += ["Everyday commands:", *[listed.pop(name) for name in _EVERYDAY], "", "More commands:", *listed.values()]
    return "\n".join([*lines, "", "Scrapy's own commands work too. For more: sitemill COMMAND --help"])
