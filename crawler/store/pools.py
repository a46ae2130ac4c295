"""The pages that reveal each host's template."""

from crawler.store.archived import COLUMNS, Capture
from crawler.store.ledger import Ledger


class Pools:
    def __init__(self, ledger: Ledger, round_: int) -> None:
        self._ledger, self._round = ledger, round_

    def get(self, host: str) -> tuple[list[Capture], bool]:
        """Give a host's pool, and whether it is this round's."""
        rows = self._ledger.run(
            f"SELECT pools.round, {COLUMNS} FROM pools JOIN captures USING (record_id) "
            "WHERE host = ? ORDER BY position",
            host,
        ).fetchall()
        return [Capture(*row[1:]) for row in rows], bool(rows) and rows[0][0] == self._round

    def put(self, host: str, pool: list[Capture]) -> None:
        self._ledger.run("DELETE FROM pools WHERE host = ?", host)
        rows = ((host, position, capture.record_id, self._round) for position, capture in enumerate(pool))
        self._ledger.run_many("INSERT INTO pools VALUES (?, ?, ?, ?)", rows)
