"""Office files and text files. report.doc was saved by LibreOffice, from a text of ours."""

import io
import struct
import sys
from pathlib import Path

import pytest

import crawler
from crawler.core.documents.sniffing import MEDIA_TYPES, format_of
from crawler.core.errors import PageError, SitemillError
from tests import documents
from tests.documents import AUTHOR, DAY, OPENING, RENTS, RULES, TITLE, zipped

FILES = {kind: getattr(documents, kind)() for kind in ("docx", "pptx", "xlsx", "odt", "epub", "rtf")}
FILES |= {"doc": Path(__file__).with_name("report.doc").read_bytes(), "md": documents.markdown()}
NOTES = """Notes of the meeting
====================

The committee met in the café on the green, and agreed to repair
the north fence before the spring. See https://example.org/rules.

Zoë Marsh
4 Mill Lane

- Pay if a < b
- Keep the path
  clear

Plot     Rent
Small    20
"""


@pytest.mark.parametrize("kind", FILES)
def test_each_format_is_known_by_its_bytes_and_read_like_a_page(kind):
    page = crawler.distill(FILES[kind])
    assert (page["title"], page["metadata"]["authors"], page["metadata"]["published"][:10]) == (TITLE, [AUTHOR], DAY)
    assert OPENING in page["text"] and "# Rents\n" in page["markdown"]
    assert [row for row in (page["tables"][0]["headers"], *page["tables"][0]["rows"]) if row] == RENTS
    assert (page["language"], page["warnings"], page["origin"]["content_type"]) == ("en", [], MEDIA_TYPES[kind])
    assert "page" not in page["blocks"][0]


@pytest.mark.parametrize("kind", ["doc", "docx"])
def test_notes_and_links_are_kept_and_text_stays_text(kind):
    page = crawler.distill(FILES[kind])
    assert "spring.[^1]" in page["markdown"] and page["markdown"].endswith("[^1]: The storm broke it.")
    assert "Write <b> & see the rules" in page["text"] and f"[the rules]({RULES})" in page["markdown"]


def test_a_file_may_be_named_or_open(tmp_path):
    (path := tmp_path / "misnamed.html").write_bytes(FILES["docx"])
    with path.open("rb") as file:
        assert {crawler.distill(given)["title"] for given in (path, file, io.BytesIO(FILES["docx"]))} == {TITLE}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_plain_text_keeps_its_shape_however_it_is_saved(encoding, newline):
    assert crawler.distill(NOTES.replace("\n", newline).encode(encoding))["markdown"].split("\n\n") == [
        "# Notes of the meeting",
        f"{OPENING} See [{RULES}]({RULES}).",
        "Zoë Marsh  \n4 Mill Lane",
        "- Pay if a < b\n- Keep the path clear",
        "```\nPlot     Rent\nSmall    20\n```",
    ]


@pytest.mark.parametrize(
    ("body", "content_type", "name", "kind"),
    [
        (FILES["docx"], "text/html", "a.pdf", "docx"),
        (documents.report(1), "text/plain", "get?id=3", "pdf"),
        (b"<!doctype html><p>Not found: %PDF-1.4", "application/pdf", "a.pdf", None),
        (zipped({"word/list.txt": "rye"}), "application/msword", "a.docx", None),
        (b"# Mill\n\nRye <b>and</b> oats", "text/plain", "README", "md"),
        (b"# Mill\n\nRye, `<b>` oats", None, None, "md"),
        (b"Rye.", "text/plain", "a.md", "md"),
        (b"Write to <a@example.org>", None, "a.txt", "txt"),
        (b"Rye\n\nOats", "text/html", "a.txt", None),
        (b"Rye\n\n<p>Oats", None, None, None),
        (b"User-agent: *\nDisallow:", "text/plain", "robots.txt", None),
        (b"p {\n  color: red\n}", "text/plain", "a.css", None),
        (b'{"a":\n 1}', "text/plain", "api", None),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01", "text/plain", "a.txt", None),
    ],
    ids=range(14),
)
def test_the_bytes_count_before_the_name_and_the_type(body, content_type, name, kind):
    assert format_of(body, content_type, name and f"https://example.org/{name}") == kind


@pytest.mark.parametrize("kind", sorted(FILES.keys() - {"md"}))
def test_a_cut_file_is_refused(kind):
    with pytest.raises(PageError, match=r"damaged: .*cut short"):
        crawler.distill(FILES[kind][: len(FILES[kind]) * 3 // 4], f"https://example.org/a.{kind}")


def test_a_zip_that_inflates_too_far_is_refused():
    body = bytearray(FILES["docx"])
    struct.pack_into("<I", body, body.rindex(b"PK\x01\x02") + 24, 600 << 20)
    with pytest.raises(PageError, match="too-large: it inflates to more than 536870912 bytes"):
        crawler.distill(body)


def test_a_file_of_no_known_kind_is_refused():
    with pytest.raises(SitemillError, match="neither an HTML page nor a document"):
        crawler.distill(zipped({"a.txt": "rye"}))


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    for body in documents.report(1), FILES["docx"]:
        with pytest.raises(SitemillError, match=r"pip install '\.\[documents\]'"):
            crawler.distill(body)
    assert crawler.distill(NOTES.encode())["title"] == "Notes of the meeting"
