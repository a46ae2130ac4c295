"""Object storage, against moto's S3 server on loopback. boto3 reads what was written."""

import json
import logging
from itertools import count

import boto3
import pytest
from moto.server import ThreadedMotoServer

from crawler.store.maintenance.verification import Verification
from tests import warcs
from tests.web import Output, Reply, page, prose, star

pytestmark = pytest.mark.xdist_group("s3")

_numbers = count()


@pytest.fixture(scope="module")
def endpoint():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(endpoint, scrapy):
    """It does not exist yet. With keys given, no client looks for any elsewhere."""
    scrapy.env = {name: value for name, value in scrapy.env.items() if not name.startswith("AWS_")}
    scrapy.env |= {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_ENDPOINT_URL": endpoint}
    scrapy.env |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}
    session = boto3.Session("test", "test", region_name="us-east-1")
    return session.resource("s3", endpoint_url=endpoint).Bucket(f"corpus{next(_numbers)}")


def held(bucket, prefix):
    return {one.key.removeprefix(prefix): one.get()["Body"].read() for one in bucket.objects.filter(Prefix=prefix)}


def test_archives_are_read_from_a_bucket_and_exports_written_to_it(bucket, scrapy):
    place = f"s3://{bucket.name}"
    assert f"cannot read {place}/in: not found" in scrapy.crawl("warc", path=f"{place}/in", status=1).log
    bucket.create()
    for name in "a", "b":
        archive = warcs.write(scrapy.folder / f"{name}.warc.gz", [warcs.response(f"https://mill.example/{name}")])
        bucket.upload_file(str(archive), f"in/{name}/[1].warc.gz")
    bucket.put_object(Key="in/notes.txt", Body=b"no archive")
    for _ in range(2):
        result = scrapy.crawl("warc", path=f"{place}/in/", profile="text", SITEMILL_WORKERS=0)
    assert (result.paths, result.skipped, result.report["counts"]["unchanged"]) == (["/a", "/b"], {}, 2)
    assert (len(list(result.out.glob("unpacked-*"))), list(Verification(result.out))) == (2, [])

    assert scrapy("export", "out", "--as", "chunks", "--to", f"{place}/c.jsonl").returncode == 0
    texts = [json.loads(line)["text"] for line in held(bucket, "c.jsonl")[""].splitlines()]
    assert texts == [prose(f"https://mill.example/{name}") for name in "ab"]
    assert "exists already" in scrapy("export", "out", "--to", f"{place}/c.jsonl").stderr
    # A folder that the console has made, and in it what a killed export has left.
    for key, body in {"": "", ".unfinished-export": '["old.md", "llms.txt"]', "old.md": "Rye"}.items():
        bucket.put_object(Key=f"md/{key}", Body=body.encode())
    assert scrapy("export", "out", "--as", "markdown", "--to", f"{place}/md").stderr == ""
    assert sorted(held(bucket, "md/")) == ["", "llms.txt", "mill.example/a.md", "mill.example/b.md"]
    assert "exists already" in scrapy("export", "out", "--as", "text", "--to", f"{place}/md").stderr


def test_parts_are_sent_during_a_crawl_and_after_a_failure_and_a_kill(bucket, scrapy, serve, wait_until):
    site = serve(pages := star(12))
    # The end of the round finds that the first page is the copy, and replaces the part that has it.
    pages |= {"/": page("/", "/a-copy", *list(pages)[1:]), "/a-copy": pages["/p9"]}
    (scrapy.folder / "own.toml").write_text('extends = "text"\nadd = ["duplicates"]')
    given = {
        "seeds": site.url,
        "profile": "own.toml",
        "SITEMILL_UPLOAD": f"s3://{bucket.name}/c",
        "SITEMILL_PART_SIZE": 4000,
    }
    last, pages["/p11"] = pages["/p11"], Reply(delay=100)
    process = scrapy.start(*scrapy.crawl_args("site", **given))
    assert any("the crawl goes on, and tries again" in line for line in process.stderr)
    bucket.create()

    def parts_with_the_copy():
        """Pages wait for siblings, so which part that is depends on timing."""
        parts = {name: data.splitlines() for name, data in held(bucket, "c/").items() if name.startswith("pages-")}
        return [name for name, lines in parts.items() for line in lines if json.loads(line)["url"].endswith("/a-copy")]

    wait_until(lambda: list(bucket.objects.filter(Prefix="c/pages-00001")) and parts_with_the_copy())
    (sent,) = parts_with_the_copy()
    assert process.poll() is None
    process.kill()
    process.wait()

    pages["/p11"] = last
    result, copy = scrapy.crawl("site", SITEMILL_WORKERS=0, **given), scrapy.folder / "copy"
    copy.mkdir()
    for name, data in held(bucket, "c/").items():
        (copy / name).write_bytes(data)
    assert sorted(path.name for path in copy.iterdir()) == sorted(path.name for path in result.out.iterdir())
    assert list(copy.glob(f"{sent.removesuffix('.jsonl')}_*"))
    assert (list(Verification(copy)), Output(copy).paths, Output(copy).report["ok"]) == ([], sorted(pages), True)

    other = scrapy.crawl("site", out="other", status=1, max_pages=1, SITEMILL_WORKERS=0, **given)
    assert "holds another output folder's" in other.report["error"]
    assert (other.paths, held(bucket, "c/run.json")[""]) == (["/"], (copy / "run.json").read_bytes())


def test_a_large_archive_is_read_from_a_web_server_that_takes_no_ranges(serve, scrapy):
    padding = warcs.warc("metadata", "https://mill.example/", b"x" * 17_000_000)
    site = serve({"/a.warc": Reply(padding + warcs.response("https://mill.example/last"), type="application/warc")})
    result = scrapy.crawl("warc", path=f"{site.url}/a.warc", profile="text", SITEMILL_WORKERS=0)
    assert (result.paths, result.skipped) == (["/last"], {})
