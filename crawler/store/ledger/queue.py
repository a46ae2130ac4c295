"""What a round has to do, and what came of it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from crawler.core.reasons import ELSEWHERE, FILTERED, NOT_REACHED
from crawler.core.urls.keys import Address, address
from crawler.store.ledger.database import Ledger

#: ``listed`` is a page from a sitemap or a feed. ``guess`` is a sitemap that may not exist. ``unfollowed`` is a
#: link that is only listed.
Kind = Literal["seed", "page", "listed", "asset", "sitemap", "feed", "guess", "archive", "unfollowed"]
#: ``waiting`` is archived, and needs more siblings. ``held`` is extracted, and may be part of an outage. ``deferred``
#: failed for a cause that may pass. ``dropped`` was fetched, and then refused a record.
State = Literal["pending", "waiting", "held", "done", "skipped", "deferred", "dropped"]

PAGE_KINDS = ("seed", "page", "listed")
SITEMAP_KINDS = ("sitemap", "feed", "guess")

#: A host's tasks are taken by rank. Each step of depth is worth ``LEVEL``.
LEVEL = 4
#: A page of an earlier round waits behind all others, until a link to it is found.
UNLINKED = 1 << 40

# More tries than any task gets.
_LAST_TRY = 1 << 20
_OPEN = ("pending", "waiting", "held")
_COLUMNS = "key, url, host, site, kind, depth, rank, hops, tries, lastmod"
_row = attrgetter(*_COLUMNS.split(", "))


@dataclass(frozen=True, slots=True)
class Task:
    key: str
    url: str
    host: str
    site: str
    kind: Kind
    depth: int = 0
    rank: int = 0
    #: How many redirects led here.
    hops: int = 0
    tries: int = 0
    #: When the page last changed, in a sitemap's own words.
    lastmod: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """It goes to a worker with each job for its page. A dataclass's own way is several times as slow."""
        return Task, _row(self)

    @property
    def link(self) -> Address:
        """The host and the key of a task that is no page need not be those of its URL."""
        own = None if self.kind in PAGE_KINDS else address(self.url, clean=False)
        return own or Address(self.url, self.host, self.key)


class Queue:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def add(self, tasks: Iterable[Task], *, linked: bool = True) -> None:
        """Add tasks. One that is still pending moves up if it has now been found nearer to a seed.

        A page of an earlier round takes the place that it would have as a new one, so each round has the same order.
        """
        self._ledger.run_many(
            f"""INSERT INTO queue ({_COLUMNS}, linked) VALUES ({"?, " * 10}{linked})
            ON CONFLICT (key) DO UPDATE SET
                linked = max(linked, excluded.linked),
                kind = iif(excluded.kind IN ('seed', 'listed', 'sitemap') AND kind != 'seed', excluded.kind, kind),
                depth = iif(rank = {UNLINKED}, excluded.depth, min(depth, excluded.depth)),
                rank = min(rank, excluded.rank),
                rowid = iif(rank = {UNLINKED}, (SELECT max(rowid) + 1 FROM queue), rowid),
                url = iif(rank = {UNLINKED} AND excluded.kind = 'seed', excluded.url, url),
                lastmod = coalesce(excluded.lastmod, lastmod)
            WHERE state = 'pending' AND (excluded.rank < rank OR excluded.kind != 'page' OR NOT linked)""",
            map(_row, tasks),
        )

    def refuse(self, task: Task, reason: str, detail: str | None = None) -> bool:
        """List something that will not be read, and tell whether it is new."""
        sql = f"INSERT OR IGNORE INTO queue ({_COLUMNS}, state, reason, detail) VALUES ({', '.join('?' * 13)})"
        return self._ledger.run(sql, *_row(task), "skipped", reason, detail).rowcount > 0

    def tasks(self, where: str, *values: object, order: str = "tries, rank, rowid", count: int = -1) -> list[Task]:
        sql = f"SELECT {_COLUMNS} FROM queue WHERE {where} ORDER BY {order} LIMIT {count}"
        return [Task(*row) for row in self._ledger.run(sql, *values)]

    def next_tasks(self, host: str, count: int) -> list[Task]:
        return self.tasks("host = ? AND state = 'pending'", host, count=count)

    def next_task(self, host: str, besides: Collection[str], *, shuffle: bool) -> Task | None:
        order = "tries, random()" if shuffle else "tries, rank, rowid"
        sql = f"SELECT key FROM queue WHERE host = ? AND state = 'pending' ORDER BY {order} LIMIT ?"
        for (key,) in self._ledger.run(sql, host, len(besides) + 1).fetchall():
            if key not in besides:
                return Task(*self._ledger.row(f"SELECT {_COLUMNS} FROM queue WHERE key = ?", key))
        return None

    def position(self, task: Task) -> int:
        """Count the tasks of its host that were found before this one."""
        sql = "SELECT count(*) FROM queue WHERE host = ? AND rowid < (SELECT rowid FROM queue WHERE key = ?)"
        return int(self._ledger.value(sql, task.host, task.key))

    def reason(self, key: str) -> str | None:
        reason: str | None = self._ledger.value("SELECT reason FROM queue WHERE key = ?", key)
        return reason

    def is_done(self, key: str) -> bool:
        return bool(self._ledger.value("SELECT 1 FROM queue WHERE key = ? AND state = 'done'", key))

    def has_failed(self, key: str) -> bool:
        return self.reason(key) not in (None, "redirect", *NOT_REACHED)

    def moves(self) -> Iterator[tuple[str, str]]:
        """Yield each URL that redirects or is a dropped duplicate, with the URL that has its page."""
        return self._ledger.walk("url, detail", "queue", f"reason IN {ELSEWHERE} AND detail NOT NULL")

    def pending_hosts(self) -> list[tuple[str, str]]:
        """List the hosts that have work, each with its site, in the order in which they were found."""
        sql = "SELECT host, site FROM queue WHERE state = 'pending' GROUP BY host ORDER BY min(rowid)"
        return self._ledger.run(sql).fetchall()

    def pages_done(self) -> dict[str, int]:
        """Count each site's pages that this round has seen through."""
        sql = f"SELECT site, count(*) FROM queue WHERE state = 'done' AND kind IN {PAGE_KINDS} GROUP BY site"
        return dict(self._ledger.run(sql).fetchall())

    def settle(self, key: str, state: State, reason: str | None = None, detail: str | None = None) -> bool:
        """Say how a task ended, and tell whether it was still open."""
        return self._settle(state, reason, detail, f"key = ? AND state IN {_OPEN}", key)

    def settle_host(self, host: str, state: State, reason: str, detail: str | None) -> None:
        """The same for all that is pending for a host, which may be millions of tasks."""
        self._settle(state, reason, detail, "host = ? AND state = 'pending'", host)

    def settle_as_original(self, task: Task) -> None:
        """Revise the end of a duplicate that gets its record after all. An archive's task has another key."""
        if not self._settle("done", None, None, "reason = 'duplicate' AND key = ?", task.key):
            self._settle("done", None, None, "reason = 'duplicate' AND host = ? AND url = ?", task.host, task.url)

    def settle_as_duplicates(self) -> None:
        """Revise the end of each page whose record is dropped, now that its original is certain."""
        for column in "key", "url":
            self._ledger.run(
                "UPDATE queue SET state = 'dropped', reason = 'duplicate', detail = texts.original "
                f"FROM withheld JOIN texts USING (key) WHERE texts.{column} = queue.{column} "
                "AND (state = 'done' OR reason = 'duplicate')"
            )

    def _settle(self, state: State, reason: str | None, detail: str | None, where: str, *values: str) -> bool:
        sql = f"UPDATE queue SET state = ?, reason = ?, detail = ? WHERE {where}"
        return self._ledger.run(sql, state, reason, detail or None, *values).rowcount > 0

    def again(self, task: Task) -> None:
        """Keep a task pending, with a new URL, kind or counts."""
        sql = "UPDATE queue SET state = 'pending', url = ?, kind = ?, hops = ?, tries = ? WHERE key = ?"
        self._ledger.run(sql, task.url, task.kind, task.hops, task.tries, task.key)

    def kind_of(self, task: Task) -> Kind:
        """A guess may have been named as a sitemap since it was handed out."""
        kind: Kind = self._ledger.value("SELECT kind FROM queue WHERE key = ?", task.key) or task.kind
        return kind

    def seem_gone(self, keys: Iterable[str]) -> None:
        """Note that an answer says so. The end of the round decides whether to believe it."""
        self._ledger.run_many("UPDATE queue SET gone = 1 WHERE key = ?", zip(keys))

    def seemingly_gone(self) -> Iterator[tuple[str, str]]:
        return self._ledger.walk("key, site", "queue", "gone")

    def suspect(self, key: str, reason: str) -> None:
        """Note that a task which is still open has had a doubtful answer."""
        self._ledger.run(f"UPDATE queue SET reason = ? WHERE key = ? AND state IN {_OPEN}", reason, key)

    def leading_to(self, task: Task) -> Iterator[str]:
        """Yield the keys of the redirects that have led to a task, the last one first."""
        url, sql = task.url, "SELECT key, url FROM queue WHERE reason = 'redirect' AND detail = ?"
        for _ in range(1 + task.hops):
            if not (row := self._ledger.row(sql, url)):
                return
            key, url = row
            yield key

    def last_answered(self, host: str, count: int) -> set[str]:
        where = f"host = ? AND kind IN {PAGE_KINDS} AND (state != 'pending' OR tries)"
        return {task.key for task in self.tasks(where, host, order="rank DESC, rowid DESC", count=count)}

    def revive(self, *, sparingly: bool = False) -> None:
        """Give what failed for a passing cause a new set of tries. What was waiting is looked at again.

        ``sparingly`` it gets one last try, after all others. Or a few broken pages would use up each run's limit.
        """
        again = "UPDATE queue SET state = 'pending', tries = 0, reason = NULL, detail = NULL"
        # With no try and one hop, it is read from the archive.
        self._ledger.run(f"{again}, hops = min(hops, 1) WHERE state IN ('waiting', 'held')")
        failed = f"state = 'deferred' AND reason IN {NOT_REACHED}" if sparingly else "state = 'deferred' OR tries"
        self._ledger.run(f"{again} WHERE state IN ('deferred', 'pending') AND ({failed})")
        sql = "UPDATE queue SET state = 'pending', tries = ?1 WHERE state = 'deferred' AND tries < ?1"
        self._ledger.run(sql, _LAST_TRY)

    def aliases(self) -> list[tuple[str, str]]:
        """List the hosts that seeds redirect to, each with its site."""
        return self._ledger.run("SELECT host, site FROM aliases").fetchall()

    def add_alias(self, host: str, site: str) -> None:
        self._ledger.run("REPLACE INTO aliases VALUES (?, ?)", host, site)

    def forget(self, key: str) -> None:
        self._ledger.run("DELETE FROM queue WHERE key = ?", key)

    def forget_host(self, host: str) -> None:
        self._ledger.run("DELETE FROM queue WHERE host = ? AND state = 'pending'", host)

    def size(self) -> tuple[int, int]:
        """Count the pending tasks, and their hosts."""
        tasks, hosts = self._ledger.row("SELECT count(*), count(DISTINCT host) FROM queue WHERE state = 'pending'")
        return tasks, hosts

    def first_failure(self, kind: Kind) -> str | None:
        """Say why a task of this kind came to nothing. A redirect is the cause only if there is no other."""
        row = self._ledger.row(
            "SELECT url, reason, detail FROM queue WHERE kind = ? AND reason NOT NULL "
            "ORDER BY reason = 'redirect', rowid",
            kind,
        )
        return row and ": ".join(filter(None, row))

    def has_read_a_page(self) -> bool:
        """One that a filter has dropped counts, and one that could not be read or extracted does not."""
        sql = f"SELECT 1 FROM queue WHERE state = 'done' OR reason IN {FILTERED}"
        return bool(self._ledger.value(sql))

    def counts(self) -> dict[str, int]:
        """Count the pages in each state."""
        return dict(self._ledger.run(f"SELECT state, count(*) FROM queue WHERE kind IN {PAGE_KINDS} GROUP BY state"))
