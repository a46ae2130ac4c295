"""What the crawl benchmarks share: a server in a process of its own, real pages, and a crawl that is watched."""

import asyncio
import gzip
import json
import multiprocessing
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import psutil

#: Given the number of a site, a path and the request's head, gives the response, or ``None`` to reset the connection.
Answer = Callable[[int, str, bytes], bytes | None]

STALL = b""
_STALL_SECONDS = 30
_LINK = re.compile(rb"(<(?:a|area|i?frame|link)\b[^>]*?\b(?:href|src)\s*=\s*[\"']?)(?!https?://)", re.I)


def response(body: bytes = b"", status: int = 200, *headers: str) -> bytes:
    head = [f"HTTP/1.1 {status} X", "Content-Type: text/html", f"Content-Length: {len(body)}", *headers, "", ""]
    return "\r\n".join(head).encode() + body


def real_pages(data: Path) -> list[bytes]:
    """Give the pages of the ``pages`` set. Their links all lead off the site, so that no crawler meets a 404."""
    pages = (gzip.decompress(path.read_bytes()) for path in sorted((data / "pages" / "html").iterdir()))
    return [
        _LINK.sub(rb"\1http://elsewhere.example/", page).replace(b"refresh", b"renewed").replace(b"<base ", b"<meta ")
        for page in pages
    ]


def tree_links(number: int, count: int, width: int = 10) -> bytes:
    children = range(width * number + 1, min(width * number + width + 1, count))
    return b"".join(b'<a href="/%d"></a>' % child for child in children)


def with_links(page: bytes, number: int, count: int) -> bytes:
    """A page may end inside a comment or a script, so the links are put at the start of its body too."""
    links = tree_links(number, count)
    return re.sub(rb"(?i)<body[^>]*>", lambda tag: tag[0] + links, page) + links


@contextmanager
def serving(answer: Answer, sites: int = 1) -> Iterator[list[str]]:
    """Serve each site on a loopback port of its own, which makes it a host to a crawl, and give their URLs."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    server = context.Process(target=lambda: asyncio.run(_serve(answer, sites, theirs.send)), daemon=True)
    server.start()
    try:
        yield [f"http://127.0.0.1:{port}/0" for port in ours.recv()]
    finally:
        server.kill()
        server.join()


async def _serve(answer: Answer, sites: int, announce: Callable[[list[int]], None]) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        site = ports[writer.get_extra_info("sockname")[1]]
        with suppress(OSError, asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                if (reply := answer(site, head.split()[1].decode(), head)) == STALL:
                    await asyncio.sleep(_STALL_SECONDS)
                if not reply:
                    break
                writer.write(reply)
                await writer.drain()
        writer.transport.abort()

    servers = [await asyncio.start_server(talk, "127.0.0.1", 0) for _ in range(sites)]
    ports = {server.sockets[0].getsockname()[1]: site for site, server in enumerate(servers)}
    announce(list(ports))
    await asyncio.Event().wait()


class Sample(NamedTuple):
    #: The records that ``run.json`` has counted so far.
    records: int
    #: Like the CPU time, that of all processes. What forks share counts once.
    megabytes: float
    cpu_seconds: float
    main_cpu_seconds: float


@dataclass
class Watched:
    seconds: float = 0
    cpu_seconds: float = 0
    #: Twice a second.
    samples: list[Sample] = field(default_factory=list)

    @property
    def peak(self) -> float:
        return max(sample.megabytes for sample in self.samples)

    @property
    def main_share(self) -> float:
        """The main process's share of the CPU time."""
        return self.samples[-1].main_cpu_seconds / self.cpu_seconds


def watch(command: list[str], out: Path, cores: int | None = None) -> Watched:
    started, before, watched = time.monotonic(), os.times(), Watched()
    pin = (lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])) if cores else None
    with psutil.Popen(command, preexec_fn=pin, env=os.environ | {"no_proxy": "127.0.0.1"}) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                members = [process, *process.children(recursive=True)]
                resident = sum(member.memory_full_info().pss for member in members)
                cpu, main_cpu = sum(sum(member.cpu_times()[:4]) for member in members), sum(process.cpu_times()[:2])
                records = report(out).get("counts", {}).get("records", 0)
                watched.samples.append(Sample(records, resident / 1e6, cpu, main_cpu))
                process.wait(0.5)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    watched.seconds = time.monotonic() - started
    watched.cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return watched


def sitemill(spider: str, out: Path, cores: int | None = None, **given: object) -> Watched:
    """Crawl with no delay. Names in capitals are settings, and the others the spider's arguments."""
    pairs = [
        ("-s" if name.isupper() else "-a", f"{name}={value}")
        for name, value in {"DOWNLOAD_DELAY": 0, "out": out, **given}.items()
    ]
    return watch([sys.executable, "-m", "crawler", "crawl", spider, "-L", "ERROR", *sum(pairs, ())], out, cores)


def crawl_site(site: Path, out: Path) -> Path:
    """Crawl one of the ``sites`` set into ``out``, unless that has been done."""
    if not report(out).get("ok"):
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=site)) as server:
            Thread(target=server.serve_forever, daemon=True).start()
            start = json.loads((site / "site.json").read_bytes())["start"]
            sitemill("site", out, seeds=f"http://127.0.0.1:{server.server_port}/{start}", SITEMILL_WORKERS=0)
            server.shutdown()
    return out


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def report(out: Path) -> dict:
    return json.loads((out / "run.json").read_bytes()) if (out / "run.json").exists() else {}


def show(**figures: object) -> None:
    print(json.dumps({key: round(v, 3) if isinstance(v, float) else v for key, v in figures.items()}), flush=True)
