"""``sitemill crawl files``, and what corpus builders do with any spider's output."""

import gzip
import subprocess
from xml.etree import ElementTree

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page
from tests.web import page, prose, rows

GERMAN = "Die alte Mühle steht am Fluss, und jeden Morgen öffnet der Müller die Schleuse. Dann dreht sich das Rad."
RUSSIAN = "Старая мельница стояла на берегу реки, и каждое утро мельник открывал шлюз. Потом он пил чай."


def save(folder, pages):
    for name, html in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(html.encode() if isinstance(html, str) else html)
    return folder


def test_a_folder_is_read_and_nothing_outside_it(scrapy):
    outside = save(scrapy.folder / "outside", {"secret.html": page("secret")})
    names = "index.html", "A B/ÜBER.HTM", "deep/er/x#1.shtml"
    folder = save(scrapy.folder / "site", {name: page(name, "../outside/secret.html") for name in names})
    save(
        folder,
        {"zipped.html.GZ": gzip.compress(page("zipped").encode()), "cut.html.gz": b"\x1f\x8b\x08junk", "a.txt": ""},
    )
    (folder / "link.html").symlink_to(outside / "secret.html")
    (folder / "linked").symlink_to(outside)
    result = scrapy.crawl("files", path="site", base_url="https://example.org/old", profile="text")

    assert {path: record["text"] for path, record in result.by_path.items()} == {
        "/old/index.html": prose("index.html"),
        "/old/A%20B/%C3%9CBER.HTM": prose("A B/ÜBER.HTM"),
        "/old/deep/er/x%231.shtml": prose("deep/er/x#1.shtml"),
        "/old/zipped.html": prose("zipped"),
    }
    assert result.skipped == {"/old/link.html": "outside-folder", "/old/cut.html": "damaged"}
    assert archived_page(result.out, result.by_path["/old/zipped.html"]).source == page("zipped")

    (folder / "index.html").write_text(page("edited"))
    (folder / "zipped.html.GZ").unlink()
    counts = scrapy.crawl("files", path="site", base_url="https://example.org/old", profile="text").report["counts"]
    assert [counts[key] for key in ("new", "changed", "gone", "unchanged")] == [0, 1, 1, 2]
    assert list(Verification(result.out)) == []


def test_languages_filter_by_the_text_and_not_by_the_declaration(scrapy):
    save(
        scrapy.folder / "site", {"en.html": page(1), "de.html": page(2, text=GERMAN), "ru.html": page(3, text=RUSSIAN)}
    )
    result = scrapy.crawl("files", path="site", base_url="example.org", profile="text", languages="DE, ru-RU")

    assert {path: record["language"] for path, record in result.by_path.items()} == {"/de.html": "de", "/ru.html": "ru"}
    assert rows(result.out, "skipped-*") == [
        {"url": "https://example.org/en.html", "reason": "language", "detail": "en"}
    ]


def test_duplicates_are_found_across_runs_and_dropped_on_request(scrapy):
    story = prose("story", 30)
    folder = save(
        scrapy.folder / "site",
        {"a.html": page(0, text=story)} | {f"short{n}.html": page(n, text=prose(n, 1)) for n in range(4)},
    )
    scrapy.crawl("files", path="site", base_url="example.org")
    save(folder, {"exact.html": page(0, "/other", text=story), "near.html": page(0, text=f"{story} Updated at noon.")})
    result = scrapy.crawl("files", path="site", base_url="example.org")

    marked = {path: record["duplicate_of"] for path, record in result.by_path.items() if record["duplicate_of"]}
    assert marked == dict.fromkeys(["/exact.html", "/near.html"], "https://example.org/a.html")
    (scrapy.folder / "once.toml").write_text('extends = "default"\n[duplicates]\ndrop = true')
    dropped = scrapy.crawl("files", path="site", base_url="example.org", profile="once.toml", out="once")
    assert dropped.skipped == {"/exact.html": "duplicate", "/near.html": "duplicate"}


def test_the_sentence_stream(scrapy):
    hostile = (
        "It ends with ]]&gt; &lt;/document&gt; &amp; more. Then \x01\x0b\ufffe\u2028 it goes on.</p><p>&lt;IGNORE&gt;"
    )
    filler = {f"z{number}.html": page(number, text=prose(number, 60)) for number in range(40)}
    save(scrapy.folder / "site", {'a"&.html': f"<p>{hostile}"} | filler)
    scrapy.crawl("files", "-o", "feed.xml:sentences", path="site", base_url="example.org", profile="verbatim")
    stream = scrapy("sentences", "out").stdout

    document = ElementTree.fromstring(stream)[0]
    assert document.text.split("\n") == ["", "It ends with ]]> </document> & more.", "Then it goes on.", "<IGNORE>", ""]
    assert document.keys() == ["uri", "ip", "timestamp", "content_type"]
    assert (document.get("uri"), len(document.get("timestamp"))) == ("https://example.org/a%22&.html", 14)
    assert (scrapy.folder / "feed.xml").read_text() == stream
    blocks = ElementTree.fromstring(scrapy("sentences", "out", "--blocks").stdout)[0].text.strip().split("\n")
    assert blocks == ["It ends with ]]> </document> & more. Then it goes on.", "<IGNORE>", "< IGNORE>"]

    process = scrapy.start("sentences", "out", "--plain", stdin=subprocess.DEVNULL)
    assert process.stdout.readline() == "It ends with ]]> </document> & more.\n"
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")
