"""``sitemill crawl warc``"""

import gzip
import io
import lzma
import random
import signal
import zipfile

import pytest

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page, records
from crawler.store.warc.containers import Packed
from crawler.store.warc.http import zstd
from crawler.store.warc.scanning import Damage, scan
from tests.warcs import arc, digest, http, response, warc, write
from tests.web import Output, page, prose, rows, star


def by_url(result):
    return {record["url"]: record for record in result.records}


def test_a_page_that_has_waited_for_siblings_is_extracted_once(scrapy):
    """The last page releases the others, which are still at the workers when their host ends."""
    write(scrapy.folder / "in.warc.gz", [response(f"http://a.example/{number}") for number in range(6)])
    result = scrapy.crawl("warc", path="in.warc.gz", profile="text", SITEMILL_WORKERS=2)

    stats = result.report["stats"]
    assert (stats["item_scraped_count"], stats.get("item_dropped_count", 0)) == (6, 0)


def test_archives_as_other_programs_write_them(scrapy):
    a, b = "http://a.example", "http://b.example"
    zipped = gzip.compress(page(f"{a}/chunked").encode())
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (zipped[:99], zipped[99:], b""))
    folder = scrapy.folder / "in"
    interleaved = [response(f"{host}/{number}") for number in range(3) for host in (a, b)]
    write(
        folder / "one.warc.gz",
        [
            *interleaved,
            warc("response", f"{a}/chunked", http(chunks, "Transfer-Encoding: chunked", "Content-Encoding: gzip")),
            warc(
                "response",
                f"{a}/decoded",
                http(page(f"{a}/decoded"), "Transfer-Encoding: chunked", "Content-Encoding: gzip"),
            ),
            warc("response", f"{a}/logo", http(b"\x89PNG", media="image/png")),
            warc("response", f"{a}/missing", http(page("404"), status="404 Not Found")),
            warc("response", "dns:a.example", b"192.0.2.7"),
        ],
    )
    write(
        folder / "TWO.WARC",
        [
            response(f"<{b}/wget>", page(f"{b}/wget")),
            warc("resource", f"{b}/resource", page(f"{b}/resource").encode()),
            warc(
                "revisit", f"{b}/again", http(""), "2021-01-01T00:00:00.5Z", WARC_Payload_Digest=digest(page(f"{b}/1"))
            ),
            warc("revisit", f"{b}/lost", http(""), WARC_Payload_Digest=digest("elsewhere")),
        ],
    )
    write(folder / "old.arc.gz", [arc(f"{a}/old", http(page(f"{a}/old")))])
    with zipfile.ZipFile(folder / "browser.wacz", "w") as wacz:
        wacz.writestr("archive/data.warc.gz", gzip.compress(response(f"{b}/wacz")))
    result = scrapy.crawl("warc", path="in", profile="text", SITEMILL_WORKERS=2)

    found = by_url(result)
    again = found.pop(f"{b}/again")
    assert (again["text"], again["fetched_at"][:19]) == (prose(f"{b}/1"), "2021-01-01T00:00:00")
    assert len(found) == 12
    for url, record in found.items():
        assert record["text"] == prose(url)
        assert {sibling[: len(a)] for sibling in record["template"]["siblings"]} == {url[: len(a)]}
        assert record["warc"]["file"].startswith(str(folder))
        assert archived_page(result.out, record).source[slice(*record["blocks"][0]["source"])] == record["text"]
    assert (found[f"{a}/0"]["fetched_at"], found[f"{a}/0"]["ip"]) == ("2019-03-04T05:06:07Z", "192.0.2.7")
    assert (found[f"{a}/old"]["fetched_at"], found[f"{a}/old"]["ip"]) == ("1999-01-02T03:04:05Z", "192.0.2.9")
    assert result.skipped == {"/logo": "not-html", "/missing": "http-404", "/lost": "revisit-without-original"}
    assert result.archived("response") == []
    assert list(Verification(result.out)) == []


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
@pytest.mark.parametrize("seed", range(40))
def test_damage_costs_only_the_records_that_it_touches(tmp_path, name, seed):
    chance, urls = random.Random(seed), [f"http://a.example/{number}" for number in range(6)]
    path = write(tmp_path / name, map(response, urls))
    whole, data = list(scan(path)), bytearray(path.read_bytes())
    hit = whole[chance.randrange(1, 5)]
    start = hit.offset + chance.randrange(hit.length - 60)
    data[start : start + chance.randint(10, 50)] = chance.randbytes(chance.choice([0, 3, 200]))
    path.write_bytes(data)

    found = list(scan(path))
    assert {record.url for record in found if not isinstance(record, Damage)} >= set(urls) - {hit.url}
    assert all(
        hit.offset <= damage.offset < hit.offset + hit.length + 200 for damage in found if isinstance(damage, Damage)
    )


def test_damage_is_reported_and_a_killed_run_resumes(scrapy, wait_until):
    urls = [f"http://site{number % 3}.example/{number}" for number in range(900)]
    path = write(scrapy.folder / "big.warc.gz", map(response, urls))
    broken, data = list(scan(path))[7], bytearray(path.read_bytes())
    data[broken.offset + 100] ^= 0xFF
    path.write_bytes(data)
    given = {"path": path, "profile": "text", "SITEMILL_PART_SIZE": 20_000}
    process = scrapy.start(*scrapy.crawl_args("warc", **given))
    wait_until(lambda: list(scrapy.folder.glob("out/pages-00003-*")))
    process.kill()
    process.wait()
    result = scrapy.crawl("warc", **given)

    assert result.report["resumed"]
    assert sorted(record["url"] for record in result.records) == sorted(set(urls) - {urls[7]})
    (skipped,) = rows(result.out, "skipped-*")
    assert skipped["reason"] == "damaged"
    assert skipped["detail"].startswith(f"{path} at offset {broken.offset}: ")


def test_our_own_crawl_gives_the_same_records_again_with_no_network(serve, crawl, scrapy):
    site = serve(star(12))
    live = crawl(site, profile="default")
    asked = len(site.hits)
    again = scrapy.crawl("warc", path="out", out="again")

    assert len(site.hits) == asked
    assert {url: r | {"warc": None} for url, r in by_url(again).items()} == {
        url: r | {"warc": None} for url, r in by_url(live).items()
    }
    assert scrapy.crawl("warc", path="out", out="again").report["counts"]["records"] == 0


def zipped(name, data, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as wacz:
        wacz.writestr(name, data)
    return file.getvalue()


def test_packed_archives_are_read_and_the_output_leads_back_to_them(scrapy):
    def pair(name):
        return [response(f"http://{name}.example/{number}") for number in range(2)]

    words = zstd.train_dict([response(f"http://any.example/{number}") for number in range(200)], 2000)
    stored = zstd.compress(words.dict_content)
    frames = [b"\x5d\x2a\x4d\x18", len(stored).to_bytes(4, "little"), stored]
    files = {
        "plain.warc": b"".join(pair("plain")),
        "whole.warc.gz": gzip.compress(b"".join(pair("whole"))),
        "frames.warc.zst": b"".join(map(zstd.compress, pair("frames"))),
        "words.warc.zst": b"".join(frames + [zstd.compress(record, zstd_dict=words) for record in pair("words")]),
        "xz.warc.xz": lzma.compress(b"".join(pair("xz"))),
        "nested.wacz": zipped("in.wacz", zipped("archive/a.warc.gz", b"".join(map(gzip.compress, pair("nested"))))),
        "deflated.wacz": zipped("archive/a.warc.gz", gzip.compress(b"".join(pair("deflated"))), zipfile.ZIP_DEFLATED),
        "cut.warc.zst": b"".join(map(zstd.compress, [*pair("cut"), response("http://cut.example/lost")]))[:-20],
    }
    (folder := scrapy.folder / "in").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    first = scrapy.crawl("warc", path="in", profile="text", exclude="plain.example/1")

    wanted = {f"http://{name.partition('.')[0]}.example/{number}" for name in files for number in range(2)}
    assert set(by_url(first)) == wanted - {"http://plain.example/1"}
    assert all(archived_page(first.out, record).source == page(record["url"]) for record in first.records)
    assert (first.skipped, list(Verification(first.out))) == ({f"{folder}/cut.warc.zst": "damaged"}, [])
    again = scrapy.crawl("warc", path="out", out="again", profile="text")
    assert {url: r | {"warc": None} for url, r in by_url(again).items()} == {
        url: r | {"warc": None} for url, r in by_url(first).items()
    }


def test_a_run_that_reads_no_page_fails(scrapy):
    write(scrapy.folder / "a.warc", [warc("response", "http://a.example/logo", http(b"\x89PNG", media="image/png"))])
    assert "no page could be read: http://a.example/logo: not-html" in scrapy.crawl("warc", path="a.warc", status=1).log


def test_a_file_that_is_no_archive_is_refused(scrapy):
    (scrapy.folder / "page.warc").write_text(page("/"))
    assert (
        "at offset 0: no WARC or ARC record starts here"
        in scrapy.crawl("warc", path="page.warc", status=1).log.splitlines()[-1]
    )


def test_each_sample_archive_is_read_or_refused_with_its_cause(data, scrapy):
    result = scrapy.crawl("warc", path=data / "archives", profile="text")
    assert all(record["text"] for record in records(result.out))
    for path in (data / "archives").iterdir():
        found = list(scan(path))
        assert found
        assert all(part.cause if isinstance(part, Damage) else isinstance(part, Packed) or part.type for part in found)
    assert "This domain is" in next(r["text"] for r in result.records if "example.com" in r["url"])


SLOW_STEP = """
import pathlib, time
from crawler import Step

class Slow(Step):
    def process_item(self, page):
        pathlib.Path("started").touch()
        time.sleep(0.05)
        return page
"""


def test_a_limit_ends_a_run_that_then_resumes(scrapy):
    urls = [f"http://a.example/{number}" for number in range(80)]
    given = {"path": write(scrapy.folder / "a.warc", map(response, urls)), "profile": "text"}
    first = scrapy.crawl("warc", CLOSESPIDER_ITEMCOUNT=1, **given)
    assert (first.report["outcome"], 0 < len(first.records) < len(urls)) == ("stopped", True)
    assert sorted(record["url"] for record in scrapy.crawl("warc", **given).records) == sorted(urls)


def test_ctrl_c_ends_a_run_whose_pages_are_with_the_workers(scrapy, wait_until):
    (scrapy.folder / "slow.py").write_text(SLOW_STEP)
    (scrapy.folder / "slow.toml").write_text('extends = "text"\nadd = ["slow.Slow"]')
    path = write(scrapy.folder / "a.warc", (response(f"http://a.example/{number}") for number in range(200)))
    process = scrapy.start(*scrapy.crawl_args("warc", path=path, profile="slow.toml"))
    wait_until((scrapy.folder / "started").exists)
    process.send_signal(signal.SIGINT)

    assert process.wait(60) == 130
    assert Output(scrapy.folder / "out").report["outcome"] == "stopped"
