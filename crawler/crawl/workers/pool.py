"""A pool of processes in which one job can be killed without harm to the others."""

import asyncio
import pickle
from collections import OrderedDict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any, TypeVar
from uuid import uuid4

from crawler.core.content.model.network import one_thread
from crawler.core.dom.collector import collector_paused
from crawler.core.dom.skeleton import Skeleton
from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage
from crawler.crawl.frontier.links import FoundLinks, LinkOptions
from crawler.crawl.workers import child, jobs, trees
from crawler.crawl.workers.process import Process, can_fork
from crawler.store.warc.captures import ArchivedPage

T = TypeVar("T")

# For each worker. It keeps fewer trees than this.
_REMEMBERED_TREES = 256
# A worker has its next job at hand, or it would idle until the reactor comes round to it.
_AT_HAND = 2
# Seconds until a page that waits behind a slow job is offered to the others. Its host's later pages wait for its links.
_SLOW = 1.0
# Seconds between two looks at the deadlines.
_WATCH = 0.1


@dataclass(slots=True)
class _Job:
    request: bytes
    #: ``None`` for the job that gives a new interpreter the stages.
    reply: "asyncio.Future[bytearray] | None" = None
    tree: str | None = None
    deadline: float | None = None
    #: Whether it may wait at a busy worker that does not hold its tree. It must do no harm if it is run twice.
    goes_ahead: bool = False
    is_second_try: bool = False

    @property
    def is_wanted(self) -> bool:
        return self.reply is not None and not self.reply.done()

    def end(self, result: bytearray | PageError) -> None:
        if self.reply is None or self.reply.done():
            return
        if isinstance(result, PageError):
            self.reply.set_exception(result)
        else:
            self.reply.set_result(result)


@dataclass(slots=True)
class _Worker:
    process: Process | None = None
    #: It has been at work on the first ``since`` that moment.
    jobs: deque[_Job] = field(default_factory=deque)
    since: float = 0.0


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
        self._workers = [_Worker() for _ in range(size)]
        #: The jobs that any worker may take.
        self._line: deque[_Job] = deque()
        self._holders: OrderedDict[str | None, _Worker] = OrderedDict()
        self._watching: asyncio.TimerHandle | None = None

    def install(self, stages: list[Stage]) -> None:
        """Give all workers the stages that jobs refer to."""
        child.install(self.run, stages)
        self._greeting = pickle.dumps((child.install, (self.run, stages))) if self.size else b""

    def fork(self) -> None:
        """Start all workers now, as copies of this process, where that is safe. Their jobs must not open the ledger.

        A user's step gets a new interpreter, since its module may have opened a file or a connection of its own.
        """
        are_shipped = all(type(stage.step).__module__.startswith("crawler.") for stage in jobs.stages[self.run])
        if self.size and are_shipped and can_fork():
            # A copy keeps the limit, since it never leaves the block.
            with suppress(OSError), one_thread():
                for worker in self._workers:
                    worker.process = Process(fork=True)

    async def read(self, page: Page, options: LinkOptions | None = None) -> tuple[FoundLinks, Skeleton | None]:
        return await self.call(jobs.read, page, options, tree=trees.key_of(page))

    async def run_steps(self, first: int, end: int, page: Page, is_final: bool = False) -> Page:
        return await self._last_call(page, jobs.run_steps, self.run, first, end, page, is_final)

    async def finish(self, first: int, end: int, page: ArchivedPage) -> ArchivedPage:
        """Run the steps that export follows, and give the page abridged."""
        body, ticket = page.body, page.ticket
        page = await self._last_call(page, jobs.finish, self.run, first, end, page)
        page.body, page.ticket = body, ticket
        return page

    async def _last_call(self, page: Page, function: Callable[..., T], *arguments: Any) -> T:
        """Run a job after which the worker no longer has the page's tree."""
        tree = trees.key_of(page)
        try:
            return await self.call(function, *arguments, tree=tree)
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
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[bytearray] = loop.create_future()
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        job = _Job(request, reply, tree, self._deadline and self._deadline * deadlines)
        self._watching = self._watching or loop.call_later(_WATCH, self._watch)
        self.backlog += 1
        try:
            if holder := self._holders.get(tree):
                self._send(holder, job)
            else:
                job.goes_ahead = function is jobs.read
                self._line.append(job)
                self._dispatch()
            data = await reply
        finally:
            self.backlog -= 1
        with collector_paused():
            failure, result = pickle.loads(data)
        if failure is not None:
            raise failure
        return result

    def _dispatch(self) -> None:
        while self._line:
            worker = min(self._workers, key=lambda worker: len(worker.jobs))
            if len(worker.jobs) >= (_AT_HAND if self._line[0].goes_ahead else 1):
                return
            if (job := self._line.popleft()).is_wanted:
                self._send(worker, job)

    def _send(self, worker: _Worker, job: _Job) -> None:
        if job.tree:
            self._holders[job.tree] = worker
            if len(self._holders) > _REMEMBERED_TREES * self.size:
                self._holders.popitem(last=False)
        if not worker.jobs:
            worker.since = monotonic()
        if not worker.process:
            try:
                worker.process = Process()
            except OSError as error:
                job.end(PageError("worker-died", f"no process can be started: {error.strerror}"))
                return
            worker.jobs.append(_Job(self._greeting))
            worker.process.send(self._greeting)
        worker.process.listen(self._collect, worker)
        worker.jobs.append(job)
        worker.process.send(job.request)

    def _collect(self, worker: _Worker) -> None:
        """Take a worker's replies, and give it more to do before they are unpacked."""
        assert worker.process is not None
        try:
            for data in worker.process.receive():
                job, worker.since = worker.jobs.popleft(), monotonic()
                if job.reply is None and (failure := pickle.loads(data)[0]):
                    self._replace(worker, PageError("step-failed", f"a worker cannot load the steps: {failure}"))
                    break
                job.end(data)
        except OSError:
            self._replace(worker)
        self._dispatch()

    def _replace(self, worker: _Worker, error: PageError | None = None) -> None:
        """Kill a worker. Its first job ends with the error, or if it has died, with that. The others are sent again."""
        assert worker.process is not None
        status, left = worker.process.kill(), [job for job in worker.jobs if job.reply]
        worker.process, worker.jobs = None, deque()
        if left and (error or left[0].is_second_try):
            left[0].end(error or PageError("worker-died", f"exit status {status}"))
        elif left:
            left[0].is_second_try = True
        for job in left:
            if job.is_wanted:
                self._send(worker, job)

    def _watch(self) -> None:
        """Stop the jobs that are late or were called off."""
        for worker in self._workers:
            if worker.jobs:
                # The reactor may have been the slow one.
                self._collect(worker)
            if not worker.jobs:
                continue
            first, spent = worker.jobs[0], monotonic() - worker.since
            if (first.deadline and spent > first.deadline) or (first.reply and first.reply.cancelled()):
                self._replace(worker, PageError("too-slow", f"more than {first.deadline or 0:g} seconds"))
            elif spent > _SLOW:
                for job in (job for job in worker.jobs if job.goes_ahead and job is not first):
                    job.goes_ahead = False
                    self._line.appendleft(replace(job))
        self._dispatch()
        is_busy = any(worker.jobs for worker in self._workers)
        self._watching = asyncio.get_running_loop().call_later(_WATCH, self._watch) if is_busy else None

    def close(self) -> None:
        if self._watching:
            self._watching.cancel()
        left = list(self._line)
        for worker in self._workers:
            if worker.process:
                worker.process.kill()
            left += worker.jobs
        for job in left:
            if job.reply and not job.reply.get_loop().is_closed():
                job.reply.cancel()
        self._workers, self._watching = [_Worker() for _ in self._workers], None
        self._line.clear()
        self._holders.clear()
        jobs.stages.pop(self.run, None)
        trees.clear()
