"""The commands of docs/search-index.md, run by a shell as they are written, give the output that the page shows."""

import os
import re
import subprocess
import sys

from tests.test_docs import BLOCK, PAGES
from tests.web import page, prose, star


def wheel(grease):
    text = f'{prose(1)}<h2 id="greasing">Greasing</h2><p>Rub the bearing with {grease} once a week.</p>'
    return page("wheel", text=text).replace("Story", "The")


def test_from_a_crawl_to_an_index_and_its_update(scrapy, serve):
    site, folder = serve(star(2) | {"/": page("/", "/wheel", "/p0", "/p1"), "/wheel": wheel("tallow")}), scrapy.folder
    for name, words in ("python", '"$@"'), ("sitemill", '-m crawler "$@" -s DOWNLOAD_DELAY=0 -s SITEMILL_WORKERS=0'):
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {words}\n')
        (folder / name).chmod(0o755)
    env = scrapy.env | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    def run(script):
        done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    output = ""
    for language, block in BLOCK.findall(PAGES["search-index.md"].read_text().replace("https://example.org", site.url)):
        if language == "python":
            (folder / re.match(r"# (\S+)", block)[1]).write_text(block)
        elif language == "sh":
            output = run(block)
            site.pages["/wheel"] = wheel("lard")
        elif language == "json":
            assert "".join(block.split()) in "".join(output.split())
        else:
            assert output.strip() == block.strip()
    assert output.startswith(f"{site.url}/wheel\n  text     Rub the bearing\n")
    assert [run(f"python search.py {word}").count("#greasing") for word in ("tallow", "lard")] == [0, 1]
