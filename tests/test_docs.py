"""The manual's examples work, and its links lead somewhere.

A block that starts with a comment that names a file is saved under that name. Other ``python`` blocks are run, and
``toml`` blocks are loaded. The ``sh`` blocks of the pages in ``RUN`` are run too, with a loopback site as example.org.
The tutorial and the task pages, whose output is checked too, are in test_manual.py.
"""

import json
import re
import shlex
from contextlib import chdir
from importlib import import_module

import pytest

from crawler import settings
from crawler.core.profiles.profile import SHIPPED, load_profile
from crawler.core.reasons import STATUSES
from crawler.crawl.defaults import OWN, SCRAPY
from tests.conftest import ROOT
from tests.manual import BLOCK, FILE, WALKS
from tests.web import page, star

PAGES = {path.name: path for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]}
RUN = ("README.md", "archives.md", "crawling.md", "exporting.md", "profiles.md", "rights.md", "scrapyd.md", "steps.md")
RUN += ("reading.md", "settings.md")
WIRING = {"ADDONS", "BOT_NAME", "COMMANDS_MODULE", "DOWNLOAD_HANDLERS", "DOWNLOAD_HANDLERS_BASE", "FEED_EXPORTERS"}
WIRING |= {"FEEDS", "HTTPCACHE_ENABLED", "ITEM_PIPELINES", "LOG_ENABLED", "SPIDER_MODULES", "TWISTED_REACTOR"}
WIRING |= {"DOWNLOADER_MIDDLEWARES"}
UNITS = {"": 1, "MiB": 2**20, "GiB": 2**30, "GB": 10**9}


def commands(block):
    lines = (line.removeprefix("$ ") for line in block.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith(("sitemill ", "scrapy "))]


@pytest.mark.parametrize("name", [name for name in PAGES if name not in WALKS])
def test_examples(name, scrapy, serve):
    site, folder = serve(star(2)), scrapy.folder
    (folder / "saved").mkdir()
    (folder / "saved" / "index.html").write_text(page("saved"))
    for language, block in BLOCK.findall(PAGES[name].read_text()):
        named = FILE.match(block)
        path = folder / (named[1] if named else "example.toml")
        if named or language == "toml":
            path.parent.mkdir(exist_ok=True)
            path.write_text(block)
        if language == "toml" and (not named or "extends" in block):
            load_profile(path)
        elif language == "python":
            with chdir(folder):
                exec(compile(block, name, "exec"), {"__name__": "example"})
        elif language == "sh" and name in RUN:
            for words in commands(block.replace("https://example.org", site.url)):
                done = scrapy(*words, *["-s", "DOWNLOAD_DELAY=0"])
                assert done.returncode == 0, (words, done.stderr)


@pytest.mark.parametrize("name", PAGES)
def test_the_commands_and_their_options_exist(name):
    for _, block in BLOCK.findall(PAGES[name].read_text()):
        for command, *words in commands(block):
            if command != "shell":
                source = (ROOT / import_module(f"crawler.commands.{command}").__file__).read_text()
                source += '"--profile"' * ("add_profile(" in source)
                assert [word for word in words if re.fullmatch(r"--[\w-]+", word) and f'"{word}"' not in source] == []


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", BLOCK.sub("", PAGES[name].read_text()))
    ):
        path = PAGES[name].parent / (target or name)
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_every_setting_is_listed_with_its_default():
    text, code = PAGES["settings.md"].read_text(), "".join(path.read_text() for path in ROOT.glob("crawler/**/*.py"))
    # Those that Sitemill reads or sets, less the lists that wire it in.
    used = set(re.findall(r'settings(?:\.[gs]et\w*\(|\[)"([A-Z_]+)"', code)) | set(filter(str.isupper, vars(settings)))
    assert [name for name in {*OWN, *SCRAPY, *used} - WIRING if f"`{name}`" not in text] == []
    assert set(re.findall(r"SITEMILL_\w+", text)) == set(OWN)
    for name, shown in re.findall(r"^\| `(\w+)` \| ([\d,]+(?: \w+B)?|true|false) \|", text, re.M):
        number, _, unit = shown.replace(",", "").replace("true", "1").replace("false", "0").partition(" ")
        assert int(number) * UNITS[unit] == (vars(settings) | OWN | SCRAPY)[name], name


def test_every_command_and_option_is_described():
    manual = "".join(path.read_text() for path in PAGES.values())
    for path in ROOT.glob("crawler/commands/*.py"):
        if "class Command(" in (source := path.read_text()) and path.stem != "base":
            assert f"`{path.stem}`" in PAGES["steps.md"].read_text().partition("## What is public")[2]
            # A crawl's options are listed by the names that -a and scrapyd take.
            flags = re.findall(r'"(--[\w-]+)"', source)
            named = [flag for flag in flags if path.stem == "crawl" and f"`{flag[2:].replace('-', '_')}" in manual]
            assert [flag for flag in flags if flag not in manual and flag not in named] == []


def test_every_reason_for_skipping_and_every_key_is_listed():
    text = PAGES["crawling.md"].read_text() + PAGES["serving.md"].read_text()
    assert [name for name in STATUSES if not name.startswith("http-") and f"`{name}`" not in text] == []
    keys = json.loads((ROOT / "crawler" / "record.schema.json").read_text())["properties"]
    assert [name for name in keys if f"`{name}`" not in PAGES["record.md"].read_text()] == []


def test_every_step_and_page_is_listed():
    assert [name for name in SHIPPED if f"`{name}`" not in PAGES["profiles.md"].read_text()] == []
    links = {name: f"({path.relative_to(ROOT)})" for name, path in PAGES.items()}
    assert [name for name, link in links.items() if link not in PAGES["README.md"].read_text()] == ["README.md"]
