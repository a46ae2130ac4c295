import shutil
import time

import pytest

from crawler.core.errors import SitemillError
from crawler.store.maintenance.merging import merge
from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page, records
from tests.web import Output, page, prose, star


def test_a_site_that_moved_has_its_latest_version_and_the_merged_folder_can_be_recrawled(serve, crawl, tmp_path):
    stayed, moved = serve(star(2) | {"/p1": None}), serve(star(1))
    old = crawl(f"{stayed.url},{moved.url}", out="old").out
    moved.pages["/p0"] = page("/p0", text=prose("edited"))
    time.sleep(1)  # The archive dates its responses in whole seconds.
    new = crawl(moved, out="new").out
    before = {path: path.read_bytes() for path in [*old.iterdir(), *new.iterdir()]}

    for name, shards in ("one", [old, new]), ("other", [new, old]):
        merge(shards, out := tmp_path / name)
        latest = {record["url"]: record for record in records(out)}
        assert len(latest) == len(list(records(out))) == 4
        assert archived_page(out, latest[f"{moved.url}/p0"]).source == moved.pages["/p0"]
        assert Output(out).skipped == {"/p1": "http-404"}
        assert list(Verification(out)) == []

    stayed.pages["/p1"] = page("/p1")
    result = crawl(f"{stayed.url},{moved.url}", out="one")
    assert (result.report["counts"]["records"], list(Verification(result.out))) == (1, [])
    assert {path: path.read_bytes() for path in before} == before

    with pytest.raises(SitemillError, match="one is a copy of the other"):
        merge([new, shutil.copytree(new, tmp_path / "copy")], tmp_path / "refused")
    with pytest.raises(SitemillError, match="exists already"):
        merge([new], old)
    with pytest.raises(SitemillError, match="another profile"):
        merge([new, crawl(moved, out="verbatim", profile="verbatim").out], tmp_path / "refused")
    next(new.glob("*.warc.gz")).unlink()
    with pytest.raises(SitemillError, match="No such file"):
        merge([old, new], tmp_path / "refused")
    assert not [path for path in tmp_path.iterdir() if path.name.startswith((".merge", "refused"))]
