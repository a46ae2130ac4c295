import codecs
import re

import pytest

import crawler
from crawler.core.distiller import run_profile
from crawler.core.dom.encoding import decode
from crawler.core.dom.parser import encoding_name
from crawler.core.page import Page
from crawler.core.profiles.profile import load_profile

RUSSIAN = "Мельница стоит у реки уже двести лет, и каждую осень сюда привозят зерно из соседних деревень."
JAPANESE = "水車小屋は二百年前から川のほとりに建っていて、秋になると近くの村から麦が運ばれてきます。"
CHINESE = "这座磨坊在河边已经有两百年的历史了，每年秋天附近村庄的人们都会把粮食送到这里来加工。"
TAIWANESE = "這座磨坊在河邊已經有兩百年的歷史了，每年秋天附近村莊的人們都會把糧食送到這裡來加工。"
KOREAN = "이 방앗간은 이백 년 동안 강가에 서 있었고 가을마다 이웃 마을에서 곡식을 가져옵니다."
GREEK = "Ο μύλος στέκεται δίπλα στο ποτάμι εδώ και διακόσια χρόνια και αλέθει το σιτάρι των χωριών."
FRENCH = "Le moulin était déjà là, près de la rivière, où l’on moud le blé — « à l’ancienne » — pour 5 €."
POLISH = "Młyn stoi nad rzeką od dwustu lat, a każdej jesieni chłopi zwożą tu zboże z sąsiednich wsi."
LEGACY = [
    (RUSSIAN, "windows-1251"),
    (RUSSIAN, "koi8-r"),
    (JAPANESE, "shift_jis"),
    (JAPANESE, "euc-jp"),
    (CHINESE, "gbk"),
    (TAIWANESE, "big5"),
    (KOREAN, "euc-kr"),
    (GREEK, "windows-1253"),
]


def page(text, meta=None):
    head = f'<meta charset="{meta}">' if meta else ""
    return f"<!doctype html><html><head>{head}<title>Mill</title></head><body><p>{text}</p></body></html>"


def header(charset):
    return charset and f"text/html; charset={charset}"


@pytest.mark.parametrize(("text", "codec"), [*LEGACY, (FRENCH, "windows-1252"), (POLISH, "windows-1250")])
def test_an_undeclared_charset_is_detected_and_said_to_be_a_guess(text, codec):
    decoded = decode(page(text).encode(codec), "text/html")
    assert (decoded.text, decoded.guessed) == (page(text), True)


@pytest.mark.parametrize(("text", "codec"), LEGACY)
@pytest.mark.parametrize("wrong", ["utf-8", "iso-8859-1", "utf-16", "no-such-charset"])
def test_a_wrong_declaration_is_overruled(text, codec, wrong):
    assert text in decode(page(text).encode(codec), header(wrong)).text
    assert text in decode(page(text, wrong).encode(codec)).text


@pytest.mark.parametrize(("text", "codec"), [*LEGACY, (POLISH, "iso-8859-2")])
@pytest.mark.parametrize("wrong", ["utf-8", "iso-8859-1"])
def test_of_a_header_and_a_meta_that_disagree_the_right_one_wins(text, codec, wrong):
    for in_header, in_meta in ((wrong, codec), (codec, wrong)):
        decoded = decode(page(text, in_meta).encode(codec), header(in_header))
        assert (decoded.text, decoded.guessed) == (page(text, in_meta), False)


@pytest.mark.parametrize("text", [RUSSIAN, JAPANESE, FRENCH, "Café", "😀"])
@pytest.mark.parametrize("declared", [None, "iso-8859-1", "windows-1251", "shift_jis"])
def test_utf8_is_utf8_whatever_is_declared(text, declared):
    decoded = decode(page(text, declared).encode(), header(declared))
    assert (decoded.text, decoded.encoding, decoded.guessed) == (page(text, declared), "utf-8", False)


@pytest.mark.parametrize("declared", ["ISO-8859-1", "latin1", "us-ascii"])
def test_windows_1252_sent_as_latin_1_keeps_its_quotes_and_euro(declared):
    assert FRENCH in decode(page(FRENCH).encode("cp1252"), header(declared)).text


@pytest.mark.parametrize(
    ("text", "codec", "declared"),
    [("①髙" + JAPANESE, "cp932", "shift_jis"), ("镕" + CHINESE, "gbk", "gb2312"), ("똠" + KOREAN, "cp949", "euc-kr")],
)
def test_a_label_means_the_larger_set_that_browsers_take_it_for(text, codec, declared):
    assert text in decode(page(text, declared).encode(codec)).text


def test_iso_2022_jp_is_not_taken_for_ascii():
    assert JAPANESE in decode(page(JAPANESE).encode("iso-2022-jp")).text


@pytest.mark.parametrize(
    ("bom", "codec"),
    [
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16le"),
        (codecs.BOM_UTF16_BE, "utf-16be"),
        (b"", "utf-16le"),
        (b"", "utf-16be"),
    ],
)
def test_a_bom_or_evident_utf16_beats_any_declaration(bom, codec):
    html = page(RUSSIAN + "😀", "windows-1251")
    decoded = decode(bom + html.encode(codec), header("iso-8859-1"))
    assert (decoded.text, decoded.encoding) == (html, codec)


def test_utf8_survives_a_cut_tail_and_a_stray_byte():
    assert decode(f"<p>{RUSSIAN}я".encode()[:-1]).text == f"<p>{RUSSIAN}\ufffd"
    assert decode(f"<p>{RUSSIAN}".encode() + b" \xa9 2024").text == f"<p>{RUSSIAN} \ufffd 2024"


def test_an_xml_declaration_names_the_charset():
    html = '<?xml version="1.0" encoding="iso-8859-15"?>' + page("5 €")
    assert decode(html.encode("iso-8859-15")).text == html


@pytest.mark.parametrize("content_type", [None, "", "text/html; charset=", 'text/html; charset="Windows-1251"'])
def test_ranges_index_the_payload_decoded_with_the_records_encoding(content_type):
    body = page(RUSSIAN).encode("cp1251")
    record = run_profile(load_profile("verbatim"), Page(body, content_type=content_type), [])
    assert body.decode(record["encoding"])[slice(*record["blocks"][0]["source"])] == RUSSIAN
    assert ("encoding-guessed" in record["warnings"]) == ("1251" not in (content_type or ""))


def test_html5lib_encoding_cases(data):
    files = sorted((data / "html5lib" / "encoding").glob("*.dat"))
    cases = [case.split(b"\n#encoding\n") for file in files for case in file.read_bytes().split(b"#data\n")[1:]]
    assert len(cases) > 50
    for body, label in cases:
        expected = encoding_name(label.decode().strip())
        if not body.isascii() and "\ufffd" not in body.decode(errors="replace").lstrip("\ufeff"):
            expected = "utf-8"  # Unlike a browser, Sitemill believes valid UTF-8 before a label.
        elif re.search(rb"<(script|style)[^>]*>[^<]*<meta", body):
            expected = "windows-1252"  # Nor does it take the text of a script for a tag.
        assert encoding_name(decode(body).encoding) == expected, body


@pytest.mark.parametrize(
    ("label", "codec", "words", "extra", "character"),
    [
        ("euc-jp", "euc_jp", "水車は一日中まわっています。", b"\xad\xea", "㈱"),
        ("iso-2022-jp", "iso2022_jp", "水車は一日中まわっています。", b"\x1b(I\x31\x1b(B", "ｱ"),
        ("big5", "big5", "這座磨坊的水車整天都在轉動。", b"\xa3\xe1", "€"),
        ("gb2312", "gbk", "这座磨坊的水车整天都在转动。", b"\x80", "€"),
    ],
)
def test_the_characters_that_only_browsers_know_are_decoded(label, codec, words, extra, character):
    start = f"<meta charset={label}><p>{words * 3}<a href='?q={words[0]}'>a</a> ".encode(codec)
    record = crawler.distill(start + extra, "https://mill.example/", profile="verbatim")
    assert record["text"].endswith(character)
    assert crawler.html_of(start + extra, record["encoding"]) == record.source
    assert words.encode(record.parsed.encoding)
    assert not decode(start).encoding.startswith("whatwg")
