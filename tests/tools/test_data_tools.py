"""Records in the hands of other tools."""

import gzip
import json
import subprocess
import sys
from importlib import resources

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from jsonschema import Draft202012Validator

import crawler
from crawler.tools.export.exporting import Request, export
from tests.conftest import Scrapy
from tests.crawl.spiders.test_files import GERMAN, save
from tests.warcs import response, write
from tests.web import page, prose, rows

pytestmark = pytest.mark.xdist_group("data tools")

SCHEMA = json.loads(resources.files("crawler").joinpath("record.schema.json").read_text())
RICH = f"""<title>Rye | Mill</title><meta property="og:image" content="/rye.jpg"><link rel="next" href="?page=2">
<script type="application/ld+json">{{"@type": "Product", "name": "Rye", "offers": {{"price": 3.2}}}}</script>
<article><h1>Rye</h1><p class="lead">{prose("rye")} Call <a href="tel:+442079460011">us</a> about the £3 loaf.</p>
<figure><img src="/loaf.jpg" width="600" height="400"><figcaption>A loaf</figcaption></figure>
<iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe><p>{prose("oats")}</p>
<table><tr><th>Name<th>Price<tr><td>Rye<td>£3<tr><td>Oat<td>£4<tr><td>Corn<td></table></article>"""
STEP = """
from crawler import Step

class Mine(Step):
    def process_item(self, page):
        page["mine"] = {"length": len(page["text"])}
        page["pagination"]["last"] = 9
        return page
"""


def closed(schema):
    """Users may add keys, but Sitemill itself writes none that the schema lacks."""
    if not isinstance(schema, dict):
        return list(map(closed, schema)) if isinstance(schema, list) else schema
    strict = {"additionalProperties": False} if "required" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | strict


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    scrapy = Scrapy(tmp_path_factory.mktemp("tools"))
    save(scrapy.folder / "site", {"rich.html": RICH, "empty.html": "<p>", "de.html": page(1, text=GERMAN + "\u2028.")})
    (scrapy.folder / "all.toml").write_text('extends = "full"\nadd = ["chunks"]\n[fields]\nlead = ".lead"')
    return scrapy.crawl("files", path="site", base_url="example.org", profile="all.toml", SITEMILL_TIMINGS=1)


def test_records_follow_the_schema(crawled):
    Draft202012Validator.check_schema(SCHEMA)
    validator, rich = Draft202012Validator(closed(SCHEMA)), crawled.by_path["/rich.html"]
    for record in crawled.records:
        validator.validate(record)
    assert rich.keys() == SCHEMA["properties"].keys()
    assert all(rich[key] for key in ("images", "embeds", "tables", "spans", "entities", "groups", "chunks"))
    assert not validator.is_valid(rich | {"sentences": [{"start": 0, "end": 1, "source": [0]}]})


def test_real_pages_follow_the_schema(data):
    validator = Draft202012Validator(closed(SCHEMA))
    for name in ("pages", "products", "snippets"):
        for path in sorted((data / name / "html").iterdir())[:4]:
            record = crawler.distill(gzip.decompress(path.read_bytes()), "https://example.org/", profile="full")
            validator.validate(json.loads(json.dumps(record.to_dict())))


def test_records_load_in_pandas_and_duckdb(crawled):
    (path,) = crawled.out.glob("pages-*.jsonl")
    texts = [record["text"] for record in crawled.records]
    assert pd.read_json(path, lines=True)["text"].tolist() == texts
    assert [text for (text,) in duckdb.sql(f"SELECT text FROM '{crawled.out}/pages-*.jsonl'").fetchall()] == texts
    assert duckdb.sql(f"SELECT max(metadata.product.price) FROM '{path}'").fetchall() == [("3.20",)]


def test_parquet_holds_the_whole_record(crawled, tmp_path):
    export(crawled.out, Request(str(tmp_path / "pages.parquet")))
    found = pq.read_table(tmp_path / "pages.parquet").to_pylist()
    for entity in (entity for row in found for entity in row["entities"] if entity["type"] == "price"):
        entity["value"] = json.loads(entity["value"])
    for row in found:
        holders = [(row, key) for key in ("metadata_sources", "fields", "timings")]
        holders += [(product, "specifications") for product in [row["metadata"]["product"]] if product]
        for holder, key in holders + [(span, "attrs") for span in row["spans"]]:
            holder[key] = {pair["key"]: pair["value"] for pair in holder[key]}
        # A column has a value in every row, also for a key that only some blocks have.
        row["blocks"] = [{key: value for key, value in block.items() if value is not None} for block in row["blocks"]]
    assert found == crawled.records


def test_datasets_loads_the_whole_record_and_dotted_keys_keep_their_types(crawled, tmp_path):
    import datasets

    export(crawled.out, Request(path := str(tmp_path / "pages.parquet")))
    loaded = datasets.Dataset.from_parquet(path, cache_dir=str(tmp_path / "cache"))
    assert list(loaded["text"]) == [record["text"] for record in crawled.records]
    keys = ("warc.offset", "metadata.authors", "metadata.published", "metadata.product.price", "timings.content")
    export(crawled.out, Request(path := str(tmp_path / "keys.parquet"), keys=keys))
    types = [str(kind).partition("<")[0] for kind in pq.read_schema(path).types]
    assert types == ["int64", "list", "timestamp[ms]", "double", "double"]


def test_parquet_keeps_what_a_users_step_adds(scrapy):
    save(scrapy.folder, {"site/a.html": page(1), "mine.py": STEP})
    (scrapy.folder / "mine.toml").write_text('extends = "text"\nadd = ["pagination", "mine.Mine"]')
    scrapy.crawl("files", path="site", profile="mine.toml")
    assert scrapy("export", "out", "--to", "pages.parquet").returncode == 0

    (row,) = pq.read_table(scrapy.folder / "pages.parquet").to_pylist()
    assert (json.loads(row["mine"]), json.loads(row["pagination"])["last"]) == ({"length": len(prose(1))}, 9)


@pytest.mark.parametrize(
    ("module", "extra"),
    [("tools.export.parquet", "parquet"), ("tools.export.workbook", "excel"), ("datatrove", "datatrove")],
)
def test_a_missing_extra_is_named(monkeypatch, module, extra):
    for name in [f"crawler.{module}", *(name for name in sys.modules if name.startswith("datatrove"))]:
        monkeypatch.delitem(sys.modules, name, raising=False)
    for name in "pyarrow", "xlsxwriter", "datatrove":
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(crawler.SitemillError, match=rf"pip install '\.\[{extra}\]'"):
        __import__(f"crawler.{module}")


PIPELINE = """
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.writers import JsonlWriter
from crawler.tools.datatrove import SitemillReader

if __name__ == "__main__":
    steps = [SitemillReader("shards"), JsonlWriter("documents", compression=None)]
    LocalPipelineExecutor(steps, tasks=2, workers=2, logging_dir="logs").run()
"""


def test_datatrove_gives_the_records_of_the_warc_spider(scrapy):
    for name in "ab":
        write(
            scrapy.folder / f"shards/{name}.warc.gz", [response(f"http://s{n % 2}.example/{name}{n}") for n in range(6)]
        )
    save(scrapy.folder, {"shards/c.warc.gz": "Not an archive", "pipeline.py": PIPELINE})
    done = subprocess.run(
        [sys.executable, "pipeline.py"], cwd=scrapy.folder, env=scrapy.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    found = [row["metadata"] | {"text": row["text"]} for row in rows(scrapy.folder / "documents", "*.jsonl")]
    assert len(found) == 12
    assert found[6:] == scrapy.crawl("warc", path="shards/b.warc.gz").records
    assert any("c.warc.gz at offset 0" in log.read_text() for log in scrapy.folder.glob("logs/logs/*.log"))


def test_datatrove_applies_its_own_options(tmp_path):
    from crawler.datatrove import SitemillReader

    def adapter(self, data, path, id_in_file):
        return {"text": data["title"], "id": f"{path}/{id_in_file}", "metadata": {"url": data["url"]}}

    write(tmp_path / "a.warc.gz", [response("http://a.example/")])
    (document,) = SitemillReader(str(tmp_path), profile="text", adapter=adapter, default_metadata={"set": 1}).run()
    assert (document.text, document.id) == ("Story http://a.example/", "a.warc.gz/0")
    assert document.metadata == {"set": 1, "url": "http://a.example/"}
