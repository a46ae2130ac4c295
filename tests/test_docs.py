"""The manual's examples work, and its links lead somewhere.

A block that starts with a comment that names a file is saved under that name. Other ``python`` blocks are run, and
``toml`` blocks are loaded. The ``sh`` blocks of the pages in ``RUN`` are run too, with a loopback site as example.org.
"""

import re
import shlex
from contextlib import chdir
from importlib import import_module

import pytest

from crawler.core.profiles.profile import SHIPPED, load_profile
from crawler.crawl.defaults import OWN
from tests.conftest import ROOT
from tests.web import page, star

PAGES = {path.name: path for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]}
RUN = ("README.md", "archives.md", "crawling.md", "exporting.md", "profiles.md", "rights.md", "scrapyd.md", "steps.md")
# test_search_index.py runs these on a site that changes.
WORKED = ("search-index.md",)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def commands(block):
    lines = (line.removeprefix("$ ") for line in block.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith(("sitemill ", "scrapy "))]


@pytest.mark.parametrize("name", PAGES)
def test_examples(name, scrapy, serve):
    site, folder = serve(star(2)), scrapy.folder
    (folder / "saved").mkdir()
    (folder / "saved" / "index.html").write_text(page("saved"))
    for language, block in BLOCK.findall(PAGES[name].read_text()):
        named = re.match(r"# ([\w/.-]+\.\w+)(.*)", block)
        path = folder / (named[1] if named else "example.toml")
        if named or language == "toml":
            path.parent.mkdir(exist_ok=True)
            path.write_text(block)
        if language == "toml" and (not named or "extends" in block):
            load_profile(path)
        elif language == "python" and name not in WORKED:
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


def test_every_setting_step_and_page_is_listed():
    assert [name for name in OWN if f"`{name}`" not in PAGES["crawling.md"].read_text()] == []
    assert [name for name in SHIPPED if f"`{name}`" not in PAGES["profiles.md"].read_text()] == []
    links = {name: f"({path.relative_to(ROOT)})" for name, path in PAGES.items()}
    assert [name for name, link in links.items() if link not in PAGES["README.md"].read_text()] == ["README.md"]
