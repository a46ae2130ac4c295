"""Measures ``sitemill serve`` on loopback, with two workers.

python -m bench.serve DATA [busy] [memory]

busy      The same real pages through a crawl and through the service. It needs Linux.
memory    10,000 requests of all kinds, for small generated pages on 200 hosts.
"""

import asyncio
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp
import psutil

from bench.arguments import suite_parser
from bench.endurance import page
from bench.loopback import real_pages, report, response, serving, show, with_links

WORKERS, CALLERS, SITES, HOSTS = 2, 8, 4, 200
_SETTINGS = f"-L ERROR -s DOWNLOAD_DELAY=0 -s SITEMILL_WORKERS={WORKERS} -s SITEMILL_PRIVATE_HOSTS=127.0.0.1".split()
_SITEMILL = [sys.executable, "-m", "crawler"]

Order = dict[str, Any]


@contextmanager
def service() -> Iterator[tuple[psutil.Popen, str]]:
    with psutil.Popen([*_SITEMILL, "serve", "--port", "0", *_SETTINGS], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def ask(url: str, orders: Iterable[Order], heard: Callable[[int, bytes], object], callers: int = CALLERS) -> None:
    waiting = iter(orders)

    async def call() -> None:
        async with aiohttp.ClientSession() as session:
            for order in waiting:
                async with session.post(f"{url}distill", json=order) as answer:
                    heard(answer.status, await answer.read())

    async def call_at_once() -> None:
        await asyncio.gather(*(call() for _ in range(callers)))

    asyncio.run(call_at_once())


def usage(process: psutil.Process, work: Callable[[], object]) -> dict[str, float]:
    """Watch the workers during ``work``. One that is ready to run lacks no job, even if others have the cores."""
    samples = []
    with ThreadPoolExecutor() as threads:
        done = threads.submit(work)
        while not done.done():
            with suppress(psutil.Error, OSError):
                if len(workers := process.children()) == WORKERS:
                    times = [Path(f"/proc/{worker.pid}/schedstat").read_text().split() for worker in workers]
                    running, waiting = (sum(int(row[column]) for row in times) / 1e9 for column in (0, 1))
                    samples.append((time.monotonic(), running, waiting, sum(process.cpu_times()[:2])))
            time.sleep(0.2)
    done.result()
    seconds, running, waiting, main = (last - first for first, last in zip(samples[0], samples[-1], strict=True))
    return {
        "seconds": seconds,
        "cpu_seconds": running + main,
        "workers_share_of_cpu": running / (running + main),
        "running": running / seconds / WORKERS,
        "running_or_ready": (running + waiting) / seconds / WORKERS,
    }


def busy(data: Path, count: int = 1000) -> None:
    pages, each, statuses = real_pages(data), count // SITES, Counter[int]()

    def answer(site: int, path: str, head: bytes) -> bytes:
        if not path[1:].isdigit():
            return response(status=404)
        return response(with_links(pages[(site * each + int(path[1:])) % len(pages)], int(path[1:]), each))

    with serving(answer, SITES) as seeds, TemporaryDirectory() as out:
        crawl = ["crawl", "site", "-a", f"seeds={','.join(seeds)}", "-a", f"out={out}", "-s", "HTTPPROXY_ENABLED=0"]
        with psutil.Popen([*_SITEMILL, *crawl, *_SETTINGS]) as process:
            crawled = usage(process, process.wait)
        show(system="crawl", pages=report(Path(out))["counts"]["records"], **crawled)
        with service() as (process, url):
            orders = ({"url": f"{seed[:-1]}{number}"} for number in range(each) for seed in seeds)
            served = usage(process, lambda: ask(url, orders, lambda status, _: statuses.update([status])))
        show(system="serve", pages=statuses[200], **served)
    show(**{f"{name}_ratio": served[name] / crawled[name] for name in served})


def memory(data: Path, count: int = 10_000) -> None:
    statuses, megabytes, chance = Counter[int](), list[float](), Random(1)

    def answer(site: int, path: str, head: bytes) -> bytes:
        return response(page(site, int(path[1:]), count)) if path[1:].isdigit() else response(status=404)

    def order(number: int) -> Order:
        site = seeds[number % HOSTS]
        pages = [{"url": f"{site}{number}"}, {"html": page(0, number, count).decode()}, {"url": f"{site}/gone"}]
        views = [{}, {"as": "markdown"}, {"as": "report"}, {"like": f"word {number}"}]
        return chance.choices(pages, [75, 20, 5])[0] | chance.choices(views, [70, 20, 5, 5])[0]

    def heard(status: int, body: bytes) -> None:
        statuses[status] += 1
        if statuses.total() % (count // 100) == 0:
            megabytes.append(sum(member.memory_full_info().pss for member in [process, *process.children()]) / 1e6)

    with serving(answer, HOSTS) as seeds, service() as (process, url):
        ask(url, map(order, range(count)), heard)
    tenths = [median(megabytes[start : start + 10]) for start in range(0, 100, 10)]
    show(statuses=statuses, mb_by_tenth=list(map(round, tenths)), growth_from_second_tenth=tenths[-1] / tenths[1])


def main() -> None:
    suites = {suite.__name__: suite for suite in (busy, memory)}
    options = suite_parser(__doc__, suites).parse_args()
    for name in options.suites:
        suites[name](options.data)


if __name__ == "__main__":
    main()
