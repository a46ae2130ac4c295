"""Crawls a client-rendered site on loopback beside scrapy-playwright, and a static one with and without ``auto``.

python -m bench.rendering cpu|memory|static [--pages N]

``cpu`` needs ``pip install scrapy-playwright``. The times are those of all processes, the browser's too.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from bench.loopback import report, response, serving, show, tree_links
from crawler.crawl.browser.chromium import find_browser
from tests.web import page, prose, rows

SHELL = b"<!doctype html><link rel=stylesheet href=/app.css><div id=app></div><script src=/app.js></script>"
# As large as a small framework, of which a page runs a little.
LIBRARY = "".join(f"function f{n}(a,b){{return a.map(x=>x*{n}+b).filter(Boolean).join('-')}}" for n in range(2500))
APP = """
fetch("/data" + location.pathname).then((answer) => answer.json()).then(({ title, paragraphs, links }) => {
  document.title = title;
  app.innerHTML = `<nav>${links}</nav><article><h1>${title}</h1><p>${paragraphs.join("<p>")}</article>
    <footer>Copyright of the Example Gazette.</footer>`;
});
"""
# A first crawl of so many pages takes the start of the processes out of the figures.
START = 10


def paragraphs(number: int) -> list[str]:
    return [prose((number, part)) for part in range(8)]


def typed(body: str, media_type: str) -> bytes:
    return response(body.encode()).replace(b"text/html", media_type.encode(), 1)


def scripted(count: int, requests: Path):
    def answer(site: int, path: str, head: bytes) -> bytes:
        with requests.open("ab") as log:
            log.write(b".")
        if path == "/app.js":
            return typed(LIBRARY + APP, "text/javascript")
        if path == "/app.css":
            return typed("body { max-width: 40em; margin: auto }", "text/css")
        if path.startswith("/data/"):
            number = int(path[6:])
            links = tree_links(number, count).decode()
            data = {"title": f"Story {number}", "paragraphs": paragraphs(number), "links": links}
            return typed(json.dumps(data), "application/json")
        return response(SHELL) if path[1:].isdigit() else response(status=404)

    return answer


def static(count: int):
    def answer(site: int, path: str, head: bytes) -> bytes:
        if not path[1:].isdigit():
            return typed(LIBRARY, "text/javascript") if path == "/app.js" else response(status=404)
        text = "</p><p>".join(paragraphs(number := int(path[1:])))
        html = page(number, text=text, head="<script src=/app.js></script>")
        return response(html.encode() + tree_links(number, count))

    return answer


def measure(command: list[str], out: Path) -> tuple[float, list[tuple[int, float]]]:
    """Give the CPU seconds of a command, and each second its count of records and its megabytes (PSS).

    Nobody waits for some of Chromium's processes, so each one's time is read while it lives.
    """
    seconds, samples, ticks = dict[psutil.Process, float](), [], 0
    with psutil.Popen(command, env=os.environ | {"no_proxy": "127.0.0.1"}) as process:
        while process.poll() is None:
            megabytes, ticks = 0.0, ticks + 1
            with suppress(psutil.Error):
                for member in [process, *process.children(recursive=True)]:
                    with suppress(psutil.Error):
                        seconds[member] = sum(member.cpu_times()[:2])
                        megabytes += member.memory_full_info().pss / 1e6 if ticks % 10 == 0 else 0
            if megabytes:
                samples.append((report(out).get("counts", {}).get("records", 0), megabytes))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return sum(seconds.values()), samples


def crawl(system: str, count: int, *, is_static: bool = False) -> tuple[float, list[tuple[int, float]], int]:
    """``system`` is ``peer`` or a value of ``render``. Give what ``measure`` does, and the count of requests."""
    with TemporaryDirectory() as folder:
        out, requests = Path(folder, "out"), Path(folder, "requests")
        requests.touch()
        with serving(static(count) if is_static else scripted(count, requests)) as (seed,):
            if system == "peer":
                command = ["bench.playwright_peer", str(out), seed, find_browser(None)]
            else:
                command = ["crawler", "crawl", "site", "-L", "ERROR", "-s", "DOWNLOAD_DELAY=0"]
                command += ["-a", f"seeds={seed}", "-a", f"out={out}", "-a", f"render={system}"]
            seconds, samples = measure([sys.executable, "-m", *command], out)
        texts = {int(row["url"].rpartition("/")[2]): row["text"] for row in rows(out, "pages-*.jsonl")}
        assert len(texts) == count and all(paragraphs(number)[-1] in text for number, text in texts.items())
        return seconds, samples, requests.stat().st_size


def cpu(count: int) -> None:
    each = {}
    for system in "auto", "peer":
        (start, _, _), (seconds, samples, requests) = crawl(system, START), crawl(system, START + count)
        each[system] = (seconds - start) / count
        peak = max(megabytes for _, megabytes in samples)
        show(system=system, cpu_ms=1000 * each[system], all_cpu_seconds=seconds, requests=requests, peak_mb=peak)
    show(share_of_cpu=each["auto"] / each["peer"])


def memory(count: int) -> None:
    _, samples, _ = crawl("auto", count)
    for fifth in range(5):
        part = [megabytes for records, megabytes in samples if 5 * records // (count + 1) == fifth]
        show(up_to_page=(fifth + 1) * count // 5, median_mb=median(part), peak_mb=max(part))


def static_cost(count: int) -> None:
    never, auto = (crawl(system, count, is_static=True)[0] for system in ("never", "auto"))
    command = [sys.executable, "-c", "import asyncio, bench.rendering as it; asyncio.run(it.start_browser())"]
    start = measure(command, Path())[0] - measure([sys.executable, "-c", "import bench.rendering"], Path())[0]
    show(never_seconds=never, auto_seconds=auto, browser_start_seconds=start, ratio=(auto - start) / never)


async def start_browser() -> None:
    from crawler.crawl.browser.chromium import Chromium

    await (chromium := Chromium()).start(find_browser(None))
    await chromium.close()


def main() -> None:
    parts = {"cpu": (cpu, 150), "memory": (memory, 1000), "static": (static_cost, 1000)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--pages", type=int)
    options = parser.parse_args()
    run, count = parts[options.part]
    run(options.pages or count)


if __name__ == "__main__":
    main()
