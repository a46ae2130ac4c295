"""An index that takes each export's changes equals a whole export, whatever has happened to the folder."""

import json
import random
import shutil
from itertools import islice

import pyarrow.parquet as pq
import pytest

import crawler
from crawler import SitemillError
from crawler.store.maintenance.merging import merge
from crawler.store.maintenance.rebuilding import rebuild
from crawler.tools.export.exporting import Request, export
from tests.store.duplicates.test_duplicates import run
from tests.web import prose

pytestmark = [pytest.mark.xdist_group("manual"), pytest.mark.filterwarnings("ignore:the export is empty")]

PATHS = ["/a", "/bb", "/1.0/a", "/2.0/a", "/c", "/dd"]


def apply(index, rows, key="url"):
    for row in rows:
        if row["change"] == "delete":
            index.pop(row[key], None)
        else:
            index[row[key]] = row.get("text") or row["content"]
    return index


def whole(out, form="pages", key="url", **options):
    return {row[key]: row.get("text") or row["content"] for row in crawler.read(out, form, **options)}


def a_round(out, chance):
    """Pages come, go, return, and take each other's texts."""
    gone = chance.sample(PATHS, 2)
    pages = [(path, prose(chance.choice("aaab"), 8), None) for path in PATHS if path not in gone]
    (run(out, pages, gone=gone, part_size=1500) / "run.json").write_text('{"spider": "site"}')


@pytest.mark.parametrize("options", [{}, {"no_duplicates": True}, {"no_duplicates": True, "exclude": "example/a"}])
def test_since_is_exact_while_originals_go_and_come_back(tmp_path, options):
    chance, wholes = random.Random(1), [{}]
    for _ in range(7):
        a_round(tmp_path, chance)
        wholes.append(whole(tmp_path, **options))
        for since, index in enumerate(wholes):
            assert apply(dict(index), crawler.read(tmp_path, since=since, **options)) == wholes[-1]
    for path in tmp_path.glob("changes-*"):
        path.unlink()
    with pytest.raises(SitemillError, match=r"is missing or damaged\. Use --sync"):
        list(crawler.read(tmp_path, since=3, **options))


@pytest.mark.parametrize("seed", [1, 2])
def test_sync_outlasts_losses_merges_other_filters_and_readers_that_give_up(tmp_path, seed):
    chance, out, index = random.Random(seed), tmp_path / "0", {}
    for turn, event in enumerate(chance.sample(["part", "ledger", "merge", "new", "none", "none"] * 2, 12), 1):
        a_round(out, chance)
        if event in ("part", "ledger"):
            max(out.glob("pages-*" if event == "part" else "ledger.sqlite")).unlink()
            rebuild(out)
        elif event != "none":
            a_round(other := tmp_path / f"other-{turn}", chance)
            merge([other, out][: 1 + (event == "merge")], out := tmp_path / str(turn))
        if event != "none":
            with pytest.raises(SitemillError, match=r"it was (merged|rebuilt) in round \d+\. Use --sync"):
                crawler.read(out, since=1)
        options = {"no_duplicates": chance.random() < 0.5, "keys": "url,text"}
        rows = crawler.read(out, sync=tmp_path / "state", **options)
        if turn % 3 == 1:
            apply(index, islice(rows, 3))
            continue
        assert apply(index, rows) == whole(out, **options)
        assert list(crawler.read(out, sync=tmp_path / "state", **options)) == []


def test_since_works_again_from_the_round_after_a_rebuild(tmp_path):
    a_round(tmp_path, chance := random.Random(1))
    rebuild(tmp_path)
    a_round(tmp_path, chance)
    index = whole(tmp_path)
    a_round(tmp_path, chance)
    assert apply(index, crawler.read(tmp_path, since=2)) == whole(tmp_path)


@pytest.mark.parametrize(("form", "key"), [("chunks", "id"), ("markdown", "path")])
def test_sync_gives_only_the_rows_that_differ(manual, tmp_path, form, key):
    index = {}
    for out in [*manual.rounds, manual.rounds[0]]:
        before, rows = dict(index), list(crawler.read(out, form, sync=tmp_path / "state"))
        assert apply(index, rows, key) == whole(out, form, key)
        assert len(rows) == sum(before.get(name) != index.get(name) for name in before | index) > 0
        assert [row["change"] for row in rows] == sorted(row["change"] for row in rows)


def test_the_command_notes_only_what_has_arrived(manual, scrapy):
    def sync(out, *words):
        return scrapy("export", out, "--as", "chunks", "--sync", "state", *words)

    assert "No such file" in sync(manual.rounds[0], "--to", "no/rows.jsonl").stderr
    assert len(sync(manual.rounds[0]).stdout.splitlines()) == len(whole(manual.rounds[0], "chunks", "id"))
    state = scrapy.folder / "state"
    state.write_bytes(b"\xef\xbb\xbf" + state.read_bytes().replace(b"\n", b"\r\n"))
    edit = [row for row in map(json.loads, sync(manual.out).stdout.splitlines()) if "guide" in row["url"]]
    assert [row["change"] for row in edit] == ["delete", "upsert"]
    assert [path.name for path in scrapy.folder.glob("*state*")] == ["state"]


def test_a_file_that_is_not_this_export_s_is_left_alone(manual, tmp_path):
    list(crawler.read(manual.out, sync=(state := tmp_path / "state")))
    lines = state.read_bytes().splitlines(keepends=True)
    cases = [(lines, "chunks", "--as pages"), (lines[:-1], "pages", "damaged"), (lines[:2] + lines[3:], "pages", "dam")]
    for kept, form, cause in [*cases, (lines[1:], "pages", "not written by"), ([b"\xff"], "pages", "not written by")]:
        state.write_bytes(b"".join(kept))
        with pytest.raises(SitemillError, match=cause):
            crawler.read(manual.out, form, sync=state)
        assert state.read_bytes() == b"".join(kept)


@pytest.mark.parametrize("form", ["pages", "chunks"])
def test_all_changes_have_one_schema_in_parquet(manual, tmp_path, form):
    out = shutil.copytree(manual.out, tmp_path / "out")
    for since in range(4):
        export(out, Request(str(tmp_path / f"{since}.parquet"), form, since))
    assert len({pq.read_schema(path) for path in tmp_path.glob("*.parquet")}) == 1
    assert pq.read_table(tmp_path / "3.parquet").num_rows == 0
