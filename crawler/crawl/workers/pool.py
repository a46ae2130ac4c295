"""A pool of processes in which one job can be killed without harm to the others."""

import asyncio
import json
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar
from uuid import uuid4

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage
from crawler.crawl.workers import child, jobs

T = TypeVar("T")

# Not "-m", which cannot find a module in scrapyd's egg.
_BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from crawler.crawl.workers.child import serve; serve(int(sys.argv[2]), int(sys.argv[3]))"
)
# Each worker has a core to itself, so a library's own threads would only get in the way.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# With room for a whole page, a worker never waits for the reactor in the middle of a message.
_BUFFER = 4 * 1024 * 1024


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    """Processes start when they are first needed. With a ``size`` of 0, jobs run here, with no deadline."""

    def __init__(self, size: int, deadline: float) -> None:
        self.size = size
        #: How many jobs are waiting or running.
        self.backlog = 0
        self._deadline = deadline or None
        self._run = uuid4().hex
        self._greeting = b""
        self._turns = asyncio.Semaphore(size)
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()

    def install(self, stages: list[Stage]) -> None:
        """Give all workers the stages that ``run_steps`` refers to."""
        child.install(self._run, stages)
        self._greeting = pickle.dumps((child.install, (self._run, stages))) if self.size else b""

    async def run_steps(self, first: int, end: int, page: Page) -> Page:
        return await self.call(jobs.run_steps, self._run, first, end, page)

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run a job. Its worker may have been killed from outside, so one that dies gets a second try."""
        result: T
        if not self.size:
            result = child.call(function, arguments)
            return result
        self.backlog += 1
        try:
            async with self._turns:
                request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
                try:
                    reply = await self._ask(request, self._idle.pop() if self._idle else None)
                except PageError as error:
                    if error.reason != "worker-died":
                        raise
                    reply = await self._ask(request, None)
        finally:
            self.backlog -= 1
        # The next job is sent before this one's result is unpacked.
        await asyncio.sleep(0)
        failure, result = pickle.loads(reply)
        if failure is not None:
            raise failure
        return result

    async def _ask(self, request: bytes, worker: _Worker | None) -> bytearray:
        fresh, worker = worker is None, worker or _Worker()
        self._all.add(worker)
        try:
            if fresh and (failure := pickle.loads(await worker.ask(self._greeting))[0]):
                raise PageError("step-failed", f"a worker cannot load the steps: {failure}")
            async with asyncio.timeout(self._deadline):
                reply = await worker.ask(request)
        except BaseException as error:
            self._all.discard(worker)
            status = worker.kill()
            if isinstance(error, TimeoutError):
                raise PageError("too-slow", f"more than {self._deadline:g} seconds") from None
            if isinstance(error, OSError):
                raise PageError("worker-died", f"exit status {status}") from None
            raise
        self._idle.append(worker)
        return reply

    def close(self) -> None:
        while self._all:
            self._all.pop().kill()
        self._idle.clear()
        jobs.stages.pop(self._run, None)
