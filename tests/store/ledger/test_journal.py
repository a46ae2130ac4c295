from contextlib import closing

import pytest

from crawler.store.ledger import journal
from crawler.store.ledger.database import Ledger


@pytest.mark.parametrize(("kind", "mode"), [("ext4", "wal"), ("nfs4", "delete"), ("fuse.sshfs", "delete")])
def test_a_ledger_on_a_network_file_system_has_no_write_ahead_log(tmp_path, monkeypatch, kind, mode):
    (out := tmp_path / "my share" / "out").mkdir(parents=True)
    (mounts := tmp_path / "mounts").write_text(f"a / cifs rw 0 0\nb {tmp_path}/my\\040share {kind} rw 0 0\n")
    monkeypatch.setattr(journal, "_MOUNTS", mounts)
    with closing(Ledger(out, write=True)) as ledger:
        assert ledger.value("PRAGMA journal_mode") == mode
