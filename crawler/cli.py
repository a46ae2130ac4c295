"""The ``sitemill`` command: ``scrapy``, with Sitemill as the project from any folder."""

import os
import sys

from crawler.core.version import VERSION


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
    else:
        execute(["sitemill", *arguments])


def _usage() -> str:
    from importlib import import_module
    from pkgutil import iter_modules

    from crawler import commands

    lines = [
        f"Sitemill {VERSION} turns websites into a clean text corpus.",
        "",
        "Usage: sitemill COMMAND [options]",
        "",
    ]
    for module in iter_modules(commands.__path__):
        for value in vars(import_module(f"{commands.__name__}.{module.name}")).values():
            if hasattr(value, "short_desc") and value.__module__.endswith(f".commands.{module.name}"):
                lines.append(f"  {module.name:<11} {value().short_desc()}")
    return "\n".join([*lines, "", "Scrapy's own commands work too. For more: sitemill COMMAND --help"])
