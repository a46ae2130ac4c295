"""Follows a page of the manual as a reader would: in an empty folder, at a terminal, against the demo site.

A block that starts with a comment that names a file is saved under that name. In a ``console`` block, each command
after ``$`` must succeed, and print the lines below it. There ``…`` stands for any text, and times and ids may differ.
An ``sh`` block only installs or starts something, which the tests do in their own way.
"""

import os
import re
import subprocess
import sys
from contextlib import suppress

from demo.site import PORT, serving
from tests.conftest import ROOT, Scrapy

WALKS = ("tutorial.md", "corpus.md", "search-index.md", "mending.md", "scripts.md", "shop.md", "nightly.md")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
FILE = re.compile(r"# ([\w/.-]+\.\w+)")

_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.M)
_SET_UP = re.compile(r"(\w+=\S+ )?(make \w+|pip install \S+|\. \.venv/bin/activate|cd \S.*?)( +#.*)?")
_VARIES = re.compile(
    r"after \d+ s|\d{4}-?\d\d-?\d\dT[\d:]+Z|<urn:uuid:.*>|-[0-9a-f]{8}\.|(?:offset\":|length\":|at offset) ?\d+"
)
_PROGRAMS = {"python": '"$@"', "sitemill": '-m crawler "$@" -s DOWNLOAD_DELAY=0 -s SITEMILL_WORKERS=0'}


def follow(name, folder, ports=None, wait=lambda: None):
    """``ports`` maps the page's to the real ones, and ``wait`` is the reader's patience between two commands."""
    work, programs = folder / "work", folder / "bin"
    work.mkdir(), programs.mkdir()
    for program, words in _PROGRAMS.items():
        (programs / program).write_text(f'#!/bin/sh\nexec "{sys.executable}" {words}\n')
        (programs / program).chmod(0o755)
    env = Scrapy(work).env | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "HOME": str(folder), "LC_ALL": "C"}
    with serving(0) as url:
        text = (ROOT / "docs" / name).read_text()
        for shown, real in {PORT: url.split(":")[2].strip("/"), **(ports or {})}.items():
            text = re.sub(rf"(?<=127\.0\.0\.1[:_]){shown}", str(real), text)
        for language, block in BLOCK.findall(text):
            if file := FILE.match(block):
                (work / file[1]).write_text(block)
            elif language == "sh":
                assert all(map(_SET_UP.fullmatch, block.splitlines())), block
            elif language == "console":
                _, *parts = _COMMAND.split(block)
                for command, expected in zip(parts[::2], parts[1::2], strict=True):
                    wait()
                    seen = _at_a_terminal(command, work, env)
                    assert matches(expected, seen), f"$ {command}\n{seen}"


def matches(expected, seen):
    expected, seen = (_VARIES.sub("*", text).strip() for text in (expected, seen))
    return bool(re.fullmatch(".*".join(map(re.escape, expected.split("…"))), seen, re.S))


def _at_a_terminal(command, folder, env):
    """Give what stays on the screen."""
    ours, its = os.openpty()
    with subprocess.Popen(command, shell=True, cwd=folder, env=env, stdout=its, stderr=its) as process:
        os.close(its)
        shown = b""
        # Linux ends a terminal's output with an error.
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):
            while data := screen.read(65536):
                shown += data
    plain = re.sub(r"\x1b\[[\d;]*m", "", shown.decode())
    lines = "\n".join(line.rpartition("\r\x1b[K")[2].rstrip() for line in plain.split("\r\n"))
    assert process.returncode == 0, f"$ {command}\n{lines}"
    return lines
