"""Small client-rendered sites, written with no framework."""

import json

from tests.web import Reply, prose

# Fills the page from /data/NAME. Its argument is the name. pywb would hide a const from the page's other scripts.
SHOW = """
window.show = async (name) => {
  const { text } = await (await fetch(`/data/${name}`)).json();
  app.innerHTML = `<article><h1>Story ${name}</h1><h2 id="more">More</h2><p>${text}</p></article>`;
};
"""


def shell(code, *links, body="", head=""):
    menu = "".join(f'<a href="{link}">Section</a>' for link in links)
    return (
        f"<!doctype html><title>Gazette</title>{head}<body><nav>{menu}</nav><div id=app></div>{body}"
        f"<script src=/show.js></script><script type=module>{code}</script>"
    )


def script(code):
    return Reply(code, type="text/javascript")


def data(text, **options):
    return Reply(json.dumps({"text": text}), type="application/json", **options)


def app(pages):
    """Add what ``shell`` needs to a site. The text of ``/data/NAME`` is ``prose(NAME)``."""

    def other(hit):
        return data(prose(hit.path[6:])) if hit.path.startswith("/data/") else None

    return {"/show.js": script(SHOW), "*": other} | pages


def paragraph(name):
    return f"<p>{prose(name)}</p>"
