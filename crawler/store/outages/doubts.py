"""Remembers the answers that were not believed, so that one which comes again in a later round is known."""

from crawler.store.ledger.database import Ledger
from crawler.store.warc.captures import Ticket
from crawler.store.warc.origin import MADE_PREFIX

# A server that answers so has the page no more, or not for us. The other statuses ask for patience.
_WITHHELD = """
    SELECT key, reason FROM queue JOIN pages USING (key) WHERE state = 'skipped' AND NOT queue.gone
        AND pages.gone IS NULL AND detail IS NOT ?
        AND (reason IN ('redirect', 'not-html') OR reason GLOB 'http-4??')
        AND reason NOT IN ('http-407', 'http-408', 'http-429')"""
# The pages that this round wrote while their host was in trouble, or with the very text of two others.
_ASK_AGAIN = """
    WITH written AS (SELECT key FROM records WHERE round = ?1)
    UPDATE pages SET lastmod = NULL WHERE lastmod NOT NULL AND key IN written AND (
        host IN (SELECT host FROM doubts JOIN pages USING (key) WHERE round = ?1)
        OR content IN (SELECT content FROM pages WHERE key IN written GROUP BY content HAVING count(*) > 2))"""


class Doubts:
    """A page has one at most, which ends when the page is confirmed, written or gone."""

    def __init__(self, ledger: Ledger, round_: int) -> None:
        self._ledger, self._round = ledger, round_

    def note(self, key: str, answer: bytes, occasion: str | None = None) -> None:
        """``occasion`` tells the crawls in an archive apart. Elsewhere it is the round."""
        self._ledger.run(
            "INSERT INTO doubts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET answer = excluded.answer, "
            "round = excluded.round, occasion = iif(answer = excluded.answer, occasion, excluded.occasion)",
            key,
            answer,
            occasion or str(self._round),
            self._round,
        )
        # The next round is to ask, though the page's date in the sitemap may stay.
        self._ledger.run("UPDATE pages SET lastmod = NULL WHERE key = ?", key)

    def came_before(self, key: str, answer: bytes, occasion: str | None = None) -> bool:
        sql = "SELECT 1 FROM doubts WHERE key = ? AND answer = ? AND occasion != ?"
        return bool(self._ledger.value(sql, key, answer, occasion or str(self._round)))

    def came_in_this_round(self, key: str, answer: bytes) -> bool:
        sql = "SELECT 1 FROM doubts WHERE key = ? AND answer = ? AND round = ?"
        return bool(self._ledger.value(sql, key, answer, self._round))

    def ask_again_for_possible_notices(self) -> None:
        self._ledger.run(_ASK_AGAIN, self._round)

    def discard(self, ticket: Ticket) -> None:
        """The response stays in the archive, but its validators are never sent."""
        capture = ticket.capture
        sql = "UPDATE captures SET original = NULL WHERE url IN (?, ?) AND original = ?"
        self._ledger.run(sql, capture.url, MADE_PREFIX + capture.url, capture.record_id)

    def withheld_again(self, unless: str) -> list[str]:
        """Note the pages that their server now withholds, unless with this detail. List those that it did before."""
        rows = [(key, reason.encode()) for key, reason in self._ledger.run(_WITHHELD, unless)]
        for row in rows:
            self.note(*row)
        return [key for key, answer in rows if self.came_before(key, answer)]
