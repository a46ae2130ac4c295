"""Old sites for the tests, and a way to migrate them in the tests' own process."""

import argparse
import json
import random
from xml.etree import ElementTree

from parsel import Selector

from crawler.commands.layouts import Layouts
from crawler.commands.migrate import Migrate
from tests.web import prose

MENU = (
    '<a href="/index.html">Front door</a><br><a href="/left/0.html">Old menu</a><br><a href="/left/1.html">Guests</a>'
)
BANNER = '<table><tr><td><img src="/logo.gif"><td><a href="/">The Mill Society</a></table>'
LAYOUTS = {
    "left": f'{BANNER}<table><tr><td width="120">{MENU}<td>%s</table>',
    "right": f'{BANNER}<table><tr><td>%s<td width="120">{MENU}</table>',
    "modern": f'<nav id="menu">{MENU}</nav><div id="page"><div class="story">%s</div><aside>{MENU}</aside></div>',
}


def authors_tables(seed):
    pick = random.Random(str(seed))
    rows = ("<tr>" + "<td>sack</td>" * pick.randint(2, 5) + "</tr>" for _ in range(pick.randint(0, 3)))
    return "".join(f"<table border=1>{row * pick.randint(1, 4)}</table>" for row in rows)


def old_page(name, extra="", layout="left", head=""):
    content = f"<h1>Story {name}</h1><p>{prose(name)}</p>{extra}<p>{prose(f'{name} again')}</p>"
    content += '<div class="pager"><a href="/index.html">Back to the front</a></div>'
    return (
        f'<html><head><title>Story {name} - Mill</title><link rel="stylesheet" href="/old.css">{head}</head>'
        f"<body bgcolor=silver>{LAYOUTS[layout] % content}</body></html>"
    )


def old_pages(layout, count):
    return {f"{layout}/{n}.html": old_page(f"{layout} {n}", authors_tables((layout, n)), layout) for n in range(count)}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def snapshot(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def _execute(command, args):
    parser = argparse.ArgumentParser()
    command.settings = {"LOG_LEVEL": "INFO"}
    command.add_options(parser)
    opts, rest = parser.parse_known_args(list(map(str, args)))
    command.execute(rest, opts)


def layouts(out, capsys):
    _execute(Layouts(), [out, "--json"])
    return json.loads(capsys.readouterr().out.splitlines()[-1])


def migrate(out, to, *args):
    _execute(Migrate(), [out, "--to", to, *args])
    return NewSite(to)


class NewSite:
    def __init__(self, folder):
        self.folder = folder

    def source(self, path):
        return (self.folder / path).read_text("utf-8")

    def page(self, path):
        return Selector(text=self.source(path))

    def text(self, path):
        return " ".join(" ".join(self.page(path).xpath("//body//text()").getall()).split())

    def entry(self, path):
        return next(
            page
            for page in ElementTree.parse(self.folder / "_migration/index.xml").getroot()
            if page.get("new") == path
        )

    def reasons(self, path):
        return [review.get("reason") for review in self.entry(path).findall("review")]
