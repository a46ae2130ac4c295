import gzip
import json
from html import unescape

import pytest
from warcio import ArchiveIterator

import crawler
from crawler.core.dom.encoding import byte_offset
from crawler.core.text.folding import fold
from crawler.tools.search.where import Search
from tests import warcs
from tests.conftest import Scrapy
from tests.web import page, prose

pytestmark = pytest.mark.xdist_group("where")

FRENCH = "L’été du <b>meunier</b>\r\n  s&#39;appelle « Große Mühle »"
SAID = {
    "utf-8-sig": "Der Müller 😀 mahlt",
    "utf-16": "Le blé 😀 pousse",
    "cp1251": "Мельник живёт у реки",
    "shift_jis": "水車小屋は川のそばにある",
    "iso-2022-jp": "粉屋は小麦をひく",
    "euc-kr": "방앗간은 강가에 있다",
}
COMMENTS = "".join(f'<li class="comment"><b>Reader {n}</b><p>{prose(n, 1)} Thanks, {n} times.</li>' for n in range(3))


@pytest.fixture(scope="module")
def scrapy(tmp_path_factory):
    def served(name, html, encoding, **fields):
        media = f"text/html; charset={encoding.removesuffix('-sig')}"
        block = warcs.http(gzip.compress(html.encode(encoding)), "Content-Encoding: gzip", media=media)
        return warcs.warc("response", f"https://mill.example/{name}", block, **fields)

    records = [served(name, page(name, text=f"{text}. {prose(name)} {text}!"), name) for name, text in SAID.items()]
    long = page("fr", text=f"{prose(9, 400)} {FRENCH}.")
    talk = page("talk").replace("<footer>", f'<ol id="comments" class="comment-list">{COMMENTS}</ol><footer>')
    records += [served("fr", long, "cp1252"), served("talk", talk, "utf-8")]
    records += [served("fr", long.replace("meunier", "boulanger"), "cp1252", date="2018-01-01T00:00:00Z")]
    records += [served("bare", f"<title>An untitled page</title><p>{prose(3)}", "utf-8")]
    runner = Scrapy(tmp_path_factory.mktemp("where"))
    runner.crawl("warc", path=warcs.write(runner.folder / "a.warc.gz", records), SITEMILL_WORKERS=0)
    return runner


def payload(hit):
    with open(hit["warc"]["file"], "rb") as archive:  # noqa: PTH123
        archive.seek(hit["warc"]["offset"])
        return next(ArchiveIterator(archive)).content_stream().read()


@pytest.mark.parametrize("encoding", SAID)
def test_each_hit_has_its_code_points_and_its_bytes(scrapy, encoding):
    hits = list(Search(scrapy.folder / "out", SAID[encoding].upper()))
    assert [hit["url"] for hit in hits] == [f"https://mill.example/{encoding}"] * 2
    for hit in hits:
        assert payload(hit).decode(encoding)[slice(*hit["source"])] == SAID[encoding]
        assert payload(hit)[slice(*hit["bytes"])].decode(hit["encoding"]) == SAID[encoding]


def test_quotes_case_accents_and_white_space_do_not_matter(scrapy):
    done = scrapy("where", "out", "\"l'ete du MEUNIER\ns'appelle 'grosse  muhle'\"", "--json")
    (hit,) = map(json.loads, done.stdout.splitlines())
    assert payload(hit)[slice(*hit["bytes"])] == FRENCH.removesuffix(" »").encode("cp1252")
    assert hit["fetched_at"] == "2019-03-04T05:06:07Z"
    shown = scrapy("where", "out", "du", "meunier").stdout
    assert shown.startswith("https://mill.example/fr\n  text     du meunier\n") and hit["warc"]["record_id"] in shown


@pytest.mark.parametrize("text", ["Story talk", "untitled", "Thanks, 1 times"])
def test_the_title_and_the_comments_are_searched(scrapy, text):
    (hit,) = Search(scrapy.folder / "out", text)
    assert unescape(payload(hit)[slice(*hit["bytes"])].decode()) == text


def test_a_text_that_is_no_longer_there_is_found_on_request(scrapy):
    done = scrapy("where", "out", "du boulanger")
    assert (done.returncode, done.stdout) == (1, "") and "--all-versions" in done.stderr
    assert [hit["fetched_at"][:4] for hit in Search(scrapy.folder / "out", "du boulanger", earlier=True)] == ["2018"]
    with pytest.raises(crawler.SitemillError, match="nothing but quotes"):
        Search(scrapy.folder / "out", '" "')


@pytest.mark.parametrize(
    ("before", "encoding"),
    [
        (b"\xff\xe2\x82 \xc3\xa9\xe2\x82", "utf-8"),
        (b"\xfa\x5b\x87\x90", "cp932"),
        (b"\xad\xa1\xa4\xa2", "whatwg-euc-jp"),
        (b"\x81", "windows-1252"),
    ],
)
def test_bytes_are_counted_past_what_does_not_encode_back(before, encoding):
    start = crawler.html_of(data := before + b"rye.", encoding).index("rye")
    assert data[byte_offset(data, encoding, start) : byte_offset(data, encoding, start + 3)] == b"rye"


def test_a_character_folds_alike_among_few_and_among_many():
    letters = [chr(code) for code in (*range(0x3100), *range(0xFB00, 0x10000), *range(0x1D400, 0x1D500))]
    assert fold("".join(letters)) == "".join(map(fold, letters)) == fold(fold("".join(letters)))
