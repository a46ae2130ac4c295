"""The loop of a worker process."""

import ctypes
import gc
import os
import pickle
import signal
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from crawler.core.errors import PageError
from crawler.crawl.workers import jobs

#: Each message is a pickle with its length before it.
LENGTH = struct.Struct("!Q")

_PR_SET_PDEATHSIG = 1
# A page makes tens of thousands of objects and no cycles. At the default of 700, collecting takes a tenth of its time.
_COLLECT_AFTER = 100_000, 10, 10


def serve(descriptor: int, parent: int) -> None:
    # Ctrl-C and a supervisor's TERM go to the whole group. The parent needs its workers in order to stop cleanly.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _die_with(parent)
    # What is loaded stays, and need not be searched for cycles.
    gc.freeze()
    gc.set_threshold(*_COLLECT_AFTER)
    gc.enable()
    # A parent that ends with a reply unread resets the connection.
    with suppress(ConnectionError), socket.socket(fileno=descriptor) as channel, channel.makefile("rb") as requests:
        while len(header := requests.read(LENGTH.size)) == LENGTH.size:
            reply = _answer(requests.read(*LENGTH.unpack(header)))
            channel.sendall(LENGTH.pack(len(reply)) + reply)


def install(run: str, stages: list[Any]) -> None:
    jobs.stages[run] = stages


def _answer(request: bytes) -> bytes:
    """Give a pickle of the error and the result, one of which is ``None``."""
    try:
        function, arguments = pickle.loads(request)
        reply: tuple[Exception | None, Any] = None, call(function, arguments)
    except Exception as error:
        reply = error, None
    try:
        return pickle.dumps(reply, pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        return pickle.dumps((PageError("step-failed", f"the result cannot be pickled: {error}"), None))


def call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Run a job, so that whatever goes wrong in it costs only its page."""
    try:
        return function(*arguments)
    except Exception as error:
        if function in (jobs.run_steps, jobs.finish) or isinstance(error, PageError):
            raise
        raise PageError("step-failed", f"{function.__name__}: {type(error).__name__}: {error}") from error


def _die_with(parent: int) -> None:
    """End when the parent does, even in the middle of a job. Only Linux can do that while C code holds the GIL."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
