"""An upload never overwrites what the folder lacks."""

import shutil
from contextlib import closing

import pytest

from crawler import SitemillError
from crawler.store.ledger.database import Ledger
from crawler.store.maintenance.rebuilding import rebuild
from crawler.store.maintenance.uploads import Uploads
from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import records
from tests.store.duplicates.test_duplicates import run
from tests.web import prose


def upload(out, texts):
    run(out, [(f"/{number}", text, None) for number, text in enumerate(texts)], part_size=1500)
    (out / "run.json").write_text('{"spider": "site"}')
    with closing(Ledger(out)) as ledger:
        Uploads(out, (out.parent / "store").as_uri()).finish(ledger)


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("texts", [["Oat"], ["Barley"], []], ids=["same length", "other length", "no new part"])
def test_a_restored_backup_is_refused(tmp_path, texts):
    upload(out := tmp_path / "out", [prose(1)])
    backup = shutil.copytree(out, tmp_path / "backup")
    upload(out, ["Rye"])
    before = held(tmp_path / "store")
    for _ in range(2):
        with pytest.raises(SitemillError, match="holds a later state"):
            upload(backup, texts)
    assert held(tmp_path / "store") == before


def test_a_part_whose_upload_broke_off_is_sent_again(tmp_path):
    upload(out := tmp_path / "out", [prose(1)])
    part = next(tmp_path.glob("store/pages-*"))
    part.write_bytes(part.read_bytes()[:99])
    upload(out, [])
    assert part.read_bytes() == (out / part.name).read_bytes()


@pytest.mark.parametrize("loses_ledger", [False, True])
def test_a_rebuilt_folder_goes_on_and_the_store_keeps_what_it_has_lost(tmp_path, loses_ledger):
    upload(out := tmp_path / "out", texts := [prose(number, 5) for number in range(12)])
    before, (first, second, *_) = held(store := tmp_path / "store"), sorted(out.glob("pages-*"))
    first.unlink()
    second.write_bytes(second.read_bytes()[:-9])
    if loses_ledger:
        (out / "ledger.sqlite").unlink()
    rebuild(out)
    upload(out, texts)

    assert held(store / "lost") == {part.name: before[part.name] for part in (first, second)}
    assert (sorted(record["text"] for record in records(store)), list(Verification(store))) == (sorted(texts), [])
