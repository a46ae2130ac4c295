"""Starts a worker process, and exchanges messages with it."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from crawler.crawl.workers import child

T = TypeVar("T")

# Not "-m", which cannot find a module in scrapyd's egg.
_BOOT = (
    "import gc, json, sys; gc.disable(); sys.path[:] = json.loads(sys.argv[1]); "
    "from crawler.crawl.workers.child import serve; serve(int(sys.argv[2]), int(sys.argv[3]))"
)
# Each worker has a core to itself, so a library's own threads would only get in the way.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# With room for several pages, a worker never waits for the reactor in the middle of a message.
_BUFFER = 4 * 1024 * 1024
_DESCRIPTORS = Path("/proc/self/fd")


def can_fork() -> bool:
    """The system libraries of macOS do not survive a fork, and another thread may hold a lock that the copy needs."""
    return sys.platform == "linux" and threading.active_count() == 1 and _DESCRIPTORS.is_dir()


class Process:
    """A fork has all that this process has loaded. Any other is a new interpreter, which takes a second to start."""

    #: What is being received, and the rest of it that has not arrived.
    _part: bytearray
    _missing: memoryview

    def __init__(self, *, fork: bool = False) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            for end in (self._socket, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)
            self._spawned = None if fork else _spawn(theirs.fileno())
            self._pid = self._spawned.pid if self._spawned else _fork(theirs.fileno())
        self._socket.setblocking(False)
        self._unsent: deque[memoryview] = deque()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_blocked = False
        self._expect(None)

    def listen(self, callback: Callable[[T], None], argument: T) -> None:
        """From now on, call back whenever there is something to ``receive``."""
        if not self._loop:
            self._loop = asyncio.get_running_loop()
            self._loop.add_reader(self._socket.fileno(), callback, argument)

    def send(self, message: bytes) -> None:
        """If the process has died, ``receive`` tells."""
        self._unsent.append(memoryview(child.LENGTH.pack(len(message)) + message))
        if not self._is_blocked:
            self._flush()

    def _flush(self) -> None:
        try:
            while self._unsent:
                if rest := self._unsent[0][self._socket.send(self._unsent[0]) :]:
                    self._unsent[0] = rest
                else:
                    self._unsent.popleft()
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()
        if self._unsent and not self._is_blocked:
            asyncio.get_running_loop().add_writer(self._socket.fileno(), self._flush)
        elif self._is_blocked and not self._unsent:
            asyncio.get_running_loop().remove_writer(self._socket.fileno())
        self._is_blocked = bool(self._unsent)

    def receive(self) -> Iterator[bytearray]:
        """Yield the messages that have arrived in full. After the last one of a dead process, raise ``OSError``."""
        with suppress(BlockingIOError):
            while count := self._socket.recv_into(self._missing):
                self._missing = self._missing[count:]
                if self._missing:
                    continue
                part, is_length = self._part, self._is_length
                self._expect(child.LENGTH.unpack(part)[0] if is_length else None)
                if not is_length:
                    yield part
            raise ConnectionResetError

    def _expect(self, length: int | None) -> None:
        """A message of this length comes next, or else the length of one."""
        self._part, self._is_length = bytearray(length or child.LENGTH.size), length is None
        self._missing = memoryview(self._part)

    def kill(self) -> int:
        """Give the exit status."""
        if self._loop:
            self._loop.remove_reader(self._socket.fileno())
            self._loop.remove_writer(self._socket.fileno())
        self._socket.close()
        if self._spawned:
            self._spawned.kill()
            return self._spawned.wait()
        # A program that ignores SIGCHLD has no children to wait for.
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._pid, signal.SIGKILL)
            return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return 0


def _spawn(descriptor: int) -> "subprocess.Popen[bytes]":
    path = json.dumps([str(entry) for entry in sys.path])
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOT, path, str(descriptor), str(os.getpid())],
        stdin=subprocess.DEVNULL,
        pass_fds=[descriptor],
        env=_ONE_THREAD | dict(os.environ),
    )


def _fork(descriptor: int) -> int:
    """The copy never returns, and runs no finalizer, so it cannot touch the ledger or any other file of its parent."""
    parent = os.getpid()
    if pid := os.fork():
        return pid
    try:
        # It must not hold the folder's lock. Were they closed, what still has their numbers could write to a new file.
        nothing = os.open(os.devnull, os.O_RDWR)
        for number in {int(entry.name) for entry in _DESCRIPTORS.iterdir()} - {1, 2, descriptor}:
            os.dup2(nothing, number)
        child.serve(descriptor, parent)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)
