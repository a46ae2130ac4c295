"""Sends a schedule's jobs to their servers."""

from collections.abc import Collection, Sequence

from crawler.core.errors import unknown
from crawler.tools.scrapyd.orders import Order, order_for
from crawler.tools.scrapyd.schedule import Job
from crawler.tools.scrapyd.shards import Shard, shards_of
from crawler.tools.scrapyd.states import last_run


def prepare(jobs: Sequence[Job], servers: Collection[str] = ()) -> list[tuple[Shard, Order]]:
    """Give the orders for these servers, or for all, so that all is checked before anything is sent."""
    known = {server.name for job in jobs for server in job.servers}
    for name in set(servers) - known:
        raise unknown("server", name, sorted(known))
    shards = [shard for job in jobs for shard in shards_of(job) if shard.server.name in (servers or known)]
    return [(shard, order_for(shard)) for shard in shards]


def submit(shard: Shard, order: Order) -> str:
    """Send the order unless the run before it goes on, and say which it was."""
    state, run = last_run(shard)
    if state in ("pending", "running"):
        return f"skipped, because {run['id']} is still {state}"
    shard.server.schedule(order)
    return f"submitted as {dict(order)['jobid']}, with the output in {shard.out}"
