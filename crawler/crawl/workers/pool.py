"""A pool of processes in which one job can be killed without harm to the others."""

import asyncio
import json
import os
import pickle
import socket
import subprocess
import sys
from collections import OrderedDict, defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from uuid import uuid4

from crawler.core.dom.collector import collector_paused
from crawler.core.errors import PageError
from crawler.core.layout.template.places import Skeleton
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage
from crawler.crawl.frontier.links import FoundLinks, LinkOptions
from crawler.crawl.workers import child, jobs, trees

T = TypeVar("T")

# A page makes tens of thousands of objects and no cycles. At the default of 700, collecting takes a tenth of its time.
_COLLECT_AFTER = 100_000
# Not "-m", which cannot find a module in scrapyd's egg.
_BOOT = (
    f"import gc, json, sys; gc.set_threshold({_COLLECT_AFTER}); sys.path[:] = json.loads(sys.argv[1]); "
    "from crawler.crawl.workers.child import serve; serve(int(sys.argv[2]), int(sys.argv[3]))"
)
# Each worker has a core to itself, so a library's own threads would only get in the way.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# With room for a whole page, a worker never waits for the reactor in the middle of a message.
_BUFFER = 4 * 1024 * 1024
# For each worker. It keeps fewer trees than this.
_REMEMBERED_TREES = 256


class _Worker:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            for end in (self._socket, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)
            path = json.dumps([str(entry) for entry in sys.path])
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, path, str(theirs.fileno()), str(os.getpid())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=_ONE_THREAD | dict(os.environ),
            )
        self._socket.setblocking(False)

    async def ask(self, request: bytes) -> bytearray:
        await asyncio.get_running_loop().sock_sendall(self._socket, child.LENGTH.pack(len(request)) + request)
        return await self._receive(*child.LENGTH.unpack(await self._receive(child.LENGTH.size)))

    async def _receive(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            if not (count := await asyncio.get_running_loop().sock_recv_into(self._socket, rest)):
                raise ConnectionResetError
            rest = rest[count:]
        return data

    def kill(self) -> int:
        self._process.kill()
        self._socket.close()
        return self._process.wait()


class Workers:
    """Processes start when they are first needed. With a ``size`` of 0, jobs run here, with no deadline.

    All jobs for one page go to one worker, which has its tree.
    """

    def __init__(self, size: int, deadline: float) -> None:
        self.size = size
        #: How many jobs are waiting or running.
        self.backlog = 0
        #: Names the run's stages in a job.
        self.run = uuid4().hex
        self._deadline = deadline or None
        self._greeting = b""
        self._workers: dict[int, _Worker] = {}
        self._idle = list(range(size))
        #: The jobs that wait for one worker, by its number, or for any.
        self._lines: dict[int | None, deque[asyncio.Future[int]]] = defaultdict(deque)
        self._holders: OrderedDict[str | None, int] = OrderedDict()

    def install(self, stages: list[Stage]) -> None:
        """Give all workers the stages that jobs refer to."""
        child.install(self.run, stages)
        self._greeting = pickle.dumps((child.install, (self.run, stages))) if self.size else b""

    async def read(self, page: Page, options: LinkOptions | None = None) -> tuple[FoundLinks, Skeleton | None]:
        return await self.call(jobs.read, page, options, tree=trees.key_of(page))

    async def run_steps(self, first: int, end: int, page: Page, is_final: bool = False) -> Page:
        tree = trees.key_of(page)
        try:
            return await self.call(jobs.run_steps, self.run, first, end, page, is_final, tree=tree)
        finally:
            self._holders.pop(tree, None)

    async def call(self, function: Callable[..., T], *arguments: Any, tree: str | None = None, deadlines: int = 1) -> T:
        """Run a job. Its worker may have been killed from outside, so one that dies gets a second try.

        A job that does the work of many pages may take as many ``deadlines``.
        """
        result: T
        if not self.size:
            result = child.call(function, arguments)
            return result
        async with self._worker_for(tree) as number:
            request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
            try:
                reply = await self._ask(request, number, deadlines)
            except PageError as error:
                if error.reason != "worker-died":
                    raise
                reply = await self._ask(request, number, deadlines)
        # The next job is sent before this one's result is unpacked.
        await asyncio.sleep(0)
        with collector_paused():
            failure, result = pickle.loads(reply)
        if failure is not None:
            raise failure
        return result

    @asynccontextmanager
    async def _worker_for(self, tree: str | None) -> AsyncIterator[int]:
        turn: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._lines[self._holders.get(tree)].append(turn)
        self.backlog += 1
        try:
            self._dispatch()
            number = await turn
            if tree:
                self._holders[tree] = number
                if len(self._holders) > _REMEMBERED_TREES * self.size:
                    self._holders.popitem(last=False)
            yield number
        finally:
            self.backlog -= 1
            if turn.done() and not turn.cancelled():
                self._idle.insert(0, turn.result())
                self._dispatch()

    def _dispatch(self) -> None:
        """A worker finishes the pages that it holds before it takes another."""
        for number in self._idle[:]:
            while line := self._lines[number] or self._lines[None]:
                if not (turn := line.popleft()).done():
                    self._idle.remove(number)
                    turn.set_result(number)
                    break

    async def _ask(self, request: bytes, number: int, deadlines: int) -> bytearray:
        if fresh := number not in self._workers:
            self._workers[number] = _Worker()
        worker, deadline = self._workers[number], self._deadline and self._deadline * deadlines
        try:
            if fresh and (failure := pickle.loads(await worker.ask(self._greeting))[0]):
                raise PageError("step-failed", f"a worker cannot load the steps: {failure}")
            async with asyncio.timeout(deadline):
                reply = await worker.ask(request)
        except BaseException as error:
            self._workers.pop(number, None)
            status = worker.kill()
            if isinstance(error, TimeoutError):
                raise PageError("too-slow", f"more than {deadline:g} seconds") from None
            if isinstance(error, OSError):
                raise PageError("worker-died", f"exit status {status}") from None
            raise
        return reply

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].kill()
        jobs.stages.pop(self.run, None)
        trees.clear()
