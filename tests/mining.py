"""Runs the full profile, with more options if a test has any, on a small page."""

import tempfile
from pathlib import Path

import crawler


def mine(html, options="", url="https://example.com/page", siblings=()):
    if not options:
        return crawler.distill(html, url, siblings, "full")
    with tempfile.TemporaryDirectory() as folder:
        (profile := Path(folder) / "profile.toml").write_text(f'extends = "full"\n{options}', "utf-8")
        return crawler.distill(html, url, siblings, profile)


def table(*rows, header=()):
    head = "<tr>" + "".join(f"<th>{name}</th>" for name in header) + "</tr>" if header else ""
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table>{head}{body}</table>"


def columns(group):
    return {field["name"]: [value and value["text"] for value in field["values"]] for field in group["fields"]}


def found(page, kind, key="value"):
    return [entity[key] for entity in page["entities"] if entity["type"] == kind]


AIRLINES = table(
    ("Aer Lingus", "020 7946 0011", "Terminal 1, by the lifts"),
    ("Skylark", "020 7946 0012", "Terminal 2, first floor"),
    ("Lufthansa", "020 7946 0013", "Terminal 1, at the far end"),
    ("Blue Tern", "020 7946 0014", "Terminal 3, past security"),
    ("Air Malta", "020 7946 0015", "Terminal 2, beside the café"),
    ("Ryanair", "020 7946 0016", "Terminal 3, ground floor"),
    header=("Company", "Phone number", "Directions"),
)
