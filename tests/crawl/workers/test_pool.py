import asyncio
import os
import subprocess
import sys
import time

import pytest

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.crawl.workers.pool import Workers
from tests.conftest import ROOT

FORKED = """
import asyncio, os, signal, sys
from crawler.crawl.workers.pool import Workers

async def main():
    held = open(sys.argv[1], "w")
    workers = Workers(1, 0)
    workers.install([])
    workers.fork()
    print(await workers.call(os.readlink, "/proc/self/fd/" + str(held.fileno())))
    os.kill(first := await workers.call(os.getpid), signal.SIGKILL)
    print(await workers.call(os.getpid) != first)
    workers.close()

asyncio.run(main())
"""


def run(size, deadline, use):
    async def main():
        workers = Workers(size, deadline)
        workers.install([])
        try:
            return await use(workers)
        finally:
            workers.close()

    return asyncio.run(main())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_fork_holds_no_file_of_its_parent_and_is_replaced_when_killed(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", FORKED, tmp_path / "held"], cwd=ROOT, text=True)
    assert printed.split() == [os.devnull, "True"]


def test_messages_may_be_larger_than_the_buffers():
    sent = [bytes([number]) * 20_000_000 for number in range(2)]

    async def use(workers):
        return await asyncio.gather(*(workers.call(bytes, data, tree="rye") for data in sent))

    assert run(1, 0, use) == sent


@pytest.mark.parametrize(("job", "reason"), [((time.sleep, 600), "too-slow"), ((os._exit, 3), "worker-died")])
def test_the_jobs_behind_a_lost_one_are_done(job, reason):
    async def use(workers):
        calls = [workers.call(*job, tree="rye"), workers.call(abs, -1, tree="rye"), workers.call(abs, -2)]
        return await asyncio.gather(*calls, return_exceptions=True)

    error, *others = run(1, 2, use)
    assert isinstance(error, PageError)
    assert (error.reason, others) == (reason, [1, 2])


def test_a_page_does_not_stay_behind_a_job_that_hangs():
    async def use(workers):
        hanging = asyncio.ensure_future(workers.call(time.sleep, 600))
        pages = [Page("<p>Rye", "https://example.org/", warc={"offset": number}) for number in range(4)]
        await asyncio.gather(*map(asyncio.ensure_future, map(workers.read, pages)))
        return hanging.done()

    assert run(2, 0, use) is False


def test_a_job_that_is_called_off_frees_its_worker():
    async def use(workers):
        hanging = asyncio.ensure_future(workers.call(time.sleep, 600))
        await asyncio.sleep(0)
        hanging.cancel()
        return await workers.call(abs, -1)

    assert run(1, 0, use) == 1
