"""The pages that show each host's layouts, and those that wait for more pages of their own layout."""

from collections import OrderedDict
from typing import NamedTuple

from crawler.core.dom.skeleton import Skeleton
from crawler.core.layout.template.choice import choose_siblings, first_of_layout, is_near, may_be_chosen, same_layout
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import Queue, Task
from crawler.store.warc.captures import COLUMNS, Capture, Ticket

# Forty layouts. It bounds what each page of a host is held against.
_MAX_PAGES = 240
# A page that waits may be parsed twice. So a host's first pages may all wait, and then one in ten.
_WAITS, _WAITS_PER_PAGE = 36, 0.1
# The members of all hosts that stay in memory. Each has a kilobyte or so.
_REMEMBERED = 10_000
_FIELDS = "key, skeleton, is_sibling, waited, waiting"


class _Member(NamedTuple):
    key: str
    skeleton: Skeleton
    #: Not so for a copy of another member, which is only here in order to wait.
    is_sibling: bool
    #: One that has not waited takes its siblings from the members before it.
    waited: bool
    waiting: bool
    capture: Capture


class Pools:
    """A host's pool has the first pages of each layout: one more than a page has siblings, since none is its own.

    If pages are admitted in an order that depends on the site alone, then so do their siblings, whenever they are
    asked for. Admitting a page again, as a resumed run does, changes nothing.
    """

    def __init__(self, ledger: Ledger, round_: int, count: int) -> None:
        self._ledger, self._round, self._queue = ledger, round_, Queue(ledger)
        #: How many siblings of its own layout a page is to have.
        self.count = count
        #: What the ledger has for the latest hosts, and its size, in which each host counts as a member too.
        self._known: OrderedDict[str, list[_Member]] = OrderedDict()
        self._known_size = 0

    def admit(self, ticket: Ticket, *, may_wait: bool) -> list[Task]:
        """Add a page if its layout needs it, and give the waiting tasks that have enough siblings now."""
        task, capture, skeleton = ticket.task, ticket.capture, ticket.skeleton
        if not self.count or skeleton is None:
            return []
        pool = self._members(task.host)
        if len(pool) >= _MAX_PAGES or any(member.key == task.key for member in pool):
            return []
        lacking = self._lacking(skeleton, capture, pool)
        is_sibling = all(capture.differs_from(member.capture) for member in pool)
        waiting = [member for member in pool if member.waiting and is_sibling]
        akin = [waiting[position] for position in same_layout(skeleton, (member.skeleton for member in waiting))]
        if lacking < (0 if is_sibling else 1) and not akin:
            return []
        waits = may_wait and lacking > 0 and self._can_wait(task, pool)
        pool.append(_Member(task.key, skeleton, is_sibling, waits, waits, capture))
        self._known_size += 1
        values = task.host, self._round, *pool[-1][:-1], *capture.row
        self._ledger.run(
            f"REPLACE INTO pool (host, round, {_FIELDS}, {COLUMNS}) VALUES ({', '.join('?' * len(values))})", *values
        )
        served = [member.key for member in akin if self._lacking(member.skeleton, member.capture, pool) <= 0]
        if not served:
            return []
        self._ledger.run_many("UPDATE pool SET waiting = 0 WHERE key = ?", zip(served))
        pool[:] = [member._replace(waiting=False) if member.key in served else member for member in pool]
        return [other for other in self.waiting(task.host) if other.key in served]

    def discard(self, ticket: Ticket) -> None:
        """Take out a response that has turned out not to be the page."""
        self._ledger.run("DELETE FROM pool WHERE key = ? AND record_id = ?", ticket.task.key, ticket.capture.record_id)
        if (pool := self._known.pop(ticket.task.host, None)) is not None:
            self._known_size -= 1 + len(pool)

    def member(self, task: Task) -> tuple[Capture, bool] | None:
        """Give a member's response, and whether it has to wait."""
        row = self._ledger.row(
            f"SELECT {COLUMNS}, waiting FROM pool WHERE key = ? AND round = ?", task.key, self._round
        )
        return row and (Capture(*row[:-1]), bool(row[-1]))

    def may_be_chosen(self, ticket: Ticket) -> bool:
        others = [member.skeleton for member in self._members(ticket.task.host) if member.key != ticket.task.key]
        return ticket.skeleton is not None and may_be_chosen(ticket.skeleton, others)

    def waiting(self, host: str) -> list[Task]:
        where = "state = 'waiting' AND key IN (SELECT key FROM pool WHERE host = ? AND round = ?)"
        return self._queue.tasks(where, host, self._round)

    def siblings(self, ticket: Ticket, *, in_order: bool = True) -> list[Capture]:
        """The page that names the layout comes first, even if it is this one or a copy. So the archive has the name.

        Where pages are not admitted ``in_order``, a page takes its other siblings from anywhere in the pool.
        """
        pool, skeleton = self._members(ticket.task.host), ticket.skeleton
        position = next((at for at, member in enumerate(pool) if member.key == ticket.task.key), None)
        earlier = [member for member in pool[:position] if member.is_sibling]
        if in_order and position is not None:
            pool, skeleton = pool if pool[position].waited else earlier, pool[position].skeleton
        if not skeleton:
            return []
        usable = _usable(pool, ticket.capture)
        chosen = [usable[at] for at in choose_siblings(skeleton, [member.skeleton for member in usable], self.count)]
        captures = [member.capture for member in chosen]
        if (first := first_of_layout(skeleton, [member.skeleton for member in earlier])) is not None:
            return list(dict.fromkeys([earlier[first].capture, *captures]))
        # With no sibling that is near it, a page names its layout anyway.
        return [ticket.capture, *captures] if chosen and is_near(skeleton, chosen[0].skeleton) else captures

    def size(self, host: str) -> int:
        return sum([member.is_sibling for member in self._members(host)])

    def former(self) -> list[tuple[str, str, str, int]]:
        """List the key, URL, host and depth of the last round's members that have a record, in their order."""
        return self._ledger.run(
            "SELECT key, pages.url, pages.host, depth FROM pool JOIN pages USING (key) "
            "WHERE round < ? AND gone IS NULL ORDER BY pool.rowid",
            self._round,
        ).fetchall()

    def _members(self, host: str) -> list[_Member]:
        if (pool := self._known.get(host)) is None:
            sql = f"SELECT {_FIELDS}, {COLUMNS} FROM pool WHERE host = ? AND round = ? ORDER BY rowid"
            pool = [_Member._make((*row[:5], Capture(*row[5:]))) for row in self._ledger.run(sql, host, self._round)]
            self._known[host] = pool
            self._known_size += 1 + len(pool)
        self._known.move_to_end(host)
        while self._known_size > _REMEMBERED:
            self._known_size -= 1 + len(self._known.popitem(last=False)[1])
        return pool

    def _lacking(self, skeleton: Skeleton, capture: Capture, pool: list[_Member]) -> int:
        return self.count - len(same_layout(skeleton, (member.skeleton for member in _usable(pool, capture))))

    def _can_wait(self, task: Task, pool: list[_Member]) -> bool:
        """In a later round the members come first, and few of them are extracted again."""
        waits = sum(member.waited for member in pool)
        return self._round > 1 or waits < _WAITS or waits < _WAITS + _WAITS_PER_PAGE * self._queue.position(task)


def _usable(pool: list[_Member], capture: Capture) -> list[_Member]:
    return [member for member in pool if member.is_sibling and capture.differs_from(member.capture)]
