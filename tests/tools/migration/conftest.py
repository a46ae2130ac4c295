import shutil

import pytest

from tests.conftest import Scrapy
from tests.tools.migration.legacy import BANNER, MENU, migrate, old_page, old_pages, write
from tests.web import prose

RICH = """
<h2><a name="sluice">The sluice</a></h2>
<table id="yields"><tr><th>Year<th>Sacks<tr><td>1901<td>12 | 14</table>
<p><font color=white><img src="../pictures/a%20wheel.png" alt="Wheel"
onerror="x()" srcset="../pictures/big.png 2x"></font>
<a href="/right/1.html">root</a> <a href="../">home</a> <a href="../modern/2.html#menu">chrome</a>
<a href="../deeds.pdf">deeds</a> <a href="gone.html">gone</a> <a href="https://example.org/?a=1&amp;b=2">away</a>
<a href="../what%3F.html">odd</a> <a href=" java&#10;script:x()">script</a> <a href="../../secret.txt">up</a>
<a href="../leak.txt">link</a> <a href="../.htpasswd">hidden</a> <a href="../search.php">program</a></p>
<style>p { color: red }</style><script>x()</script><o:p>Word</o:p>
<svg viewBox="0 0 1 1"><a xlink:href="javascript:x()"><circle r="1"/></a></svg>
"""
SYNTAX = '{{ 7*7 }} {% raw %} <!--#exec cmd="id" -->'
ESCAPED = SYNTAX.replace("<", "&lt;").replace('"', "&quot;")
FILES = {
    **old_pages("left", 12),
    **old_pages("right", 6),
    **old_pages("modern", 5),
    "index.html": old_page("home"),
    "what?.html": old_page("question"),
    "left/rich.html": old_page(
        "rich",
        RICH,
        head='<meta name="author" content="Ann Miller"><meta name="keywords" content="rye, oats">'
        '<meta http-equiv="Content-Type" content="text/html; charset=utf-8"><link rel="next" href="/left/2.html">'
        '<script type="application/ld+json">{"name": "\\u003c!--#printenv -->"}</script>',
    ),
    "left/latin.html": old_page(
        "café", "<p>Crème brûlée &amp; &euro;5 &#150; “naïve” &lt;b&gt;\x01</p>", head='<meta charset="iso-8859-1">'
    ).encode("cp1252"),
    "left/syntax.html": old_page(
        ESCAPED, f'<p title="{ESCAPED}">Type {ESCAPED} or <code>{ESCAPED}</code></p><pre>\n\n{ESCAPED}</pre>'
    ),
    "left/included.shtml": '<!--#set var="who" value="the miller" --><!--#include virtual="/parts/top.inc" -->'
    f'<h1>Included</h1><p>{prose("included")}</p><!--#include file="../parts/note.inc" -->'
    '<!--#include virtual="../../secret.txt" --><!--#exec cmd="date" --></table>',
    "parts/top.inc": f'<title>Included</title>{BANNER}<table><tr><td width="120">{MENU}<td>',
    "parts/note.inc": f'<p>A note by <!--#echo var="who" -->. {prose("note")}</p><!--#include file="note.inc" -->',
    "odd.html": f"<title>Odd</title><table><tr><td>{MENU}<td>{MENU}<td><h1>Odd</h1><p>{prose('odd')}</p>"
    f"<img src=pictures/big.png><p>{prose('odder')}</p><td>{MENU}</table>",
    "frames.html": '<title>Frames</title><frameset><frame name="main" src="left/0.html"></frameset>',
    "strict.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body><div/><div/><p>{prose(1)}<br/>Fin</p></body></html>',
    "deep.html": "<title>Deep</title>" + "<div><font>" * 400 + prose("deep"),
    "pictures/a wheel.png": b"wheel",
    "pictures/big.png": b"big",
    "deeds.pdf": b"deeds",
    "logo.gif": b"logo",
    "old.css": "td { color: red }",
    ".htpasswd": "SECRET",
    "search.php": "SECRET",
}


@pytest.fixture(scope="session")
def extracted(tmp_path_factory):
    """A folder with the old site in ``old``, and its output in ``out``. No test changes it."""
    folder = tmp_path_factory.mktemp("legacy")
    write(folder / "old", FILES)
    write(folder, {"secret.txt": "SECRET"})
    (folder / "old/leak.txt").symlink_to(folder / "secret.txt")
    Scrapy(folder).crawl("files", path="old", profile="text")
    return folder


@pytest.fixture
def out(extracted, tmp_path):
    return shutil.copytree(extracted / "out", tmp_path / "out")


@pytest.fixture(scope="session")
def new(extracted, tmp_path_factory):
    return migrate(extracted / "out", tmp_path_factory.mktemp("new"))
