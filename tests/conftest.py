import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.launcher import Forked
from tests.web import Output, Site

ROOT = Path(__file__).parents[1]

# Without bytecode, compiling would be a third of each short crawl.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Or else datasets reports each load to its hub.
os.environ["HF_HUB_OFFLINE"] = "1"
# A shell's background job ignores Ctrl-C, and so would the processes that the tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Scrapy:
    """Runs ``scrapy`` in a process of its own, in the test's folder."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []
        self.env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self.env |= {"SCRAPY_SETTINGS_MODULE": "crawler.settings", "PYTHONPATH": str(ROOT), "SITEMILL_WORKERS": "1"}

    def start(self, *args, **options):
        """With any option of ``Popen``, the process is a new interpreter."""
        args = list(map(str, args))
        if options:
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            options = pipes | {"encoding": "utf-8", "cwd": self.folder, "env": self.env} | options
            self.started.append(subprocess.Popen([sys.executable, "-m", "scrapy", *args], **options))
        else:
            self.started.append(Forked(args, self.env, self.folder))
        return self.started[-1]

    def __call__(self, *args, input=None, **options):
        process = self.start(*args, **options)
        stdout, stderr = process.communicate(input, timeout=180)
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def crawl_args(self, spider, *flags, out="out", **given):
        """Names in capitals are settings, and the others the spider's arguments."""
        given = {"DOWNLOAD_DELAY": 0, "out": out} | given
        pairs = [
            ("-s" if name.isupper() else "-a", f"{name}={value}") for name, value in given.items() if value is not None
        ]
        return ["crawl", spider, *(part for pair in pairs for part in pair), *flags]

    def crawl(self, spider, *flags, out="out", status=0, **given):
        done = self(*self.crawl_args(spider, *flags, out=out, **given))
        assert done.returncode == status, done.stderr
        return Output(self.folder / out, done.returncode, done.stderr)


@pytest.fixture
def scrapy(tmp_path):
    runner = Scrapy(tmp_path)
    yield runner
    for process in runner.started:
        with process:
            process.kill()


@pytest.fixture
def crawl(scrapy):
    """Crawl a site with the ``text`` profile, unless the test names another."""

    def run(seeds, *flags, **given):
        return scrapy.crawl("site", *flags, **{"seeds": getattr(seeds, "url", seeds), "profile": "text"} | given)

    return run


@pytest.fixture
def serve():
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def wait_until():
    def wait(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.01)
        return result

    return wait


@pytest.fixture(scope="session")
def data():
    """The public sets of docs/data.md. A folder that is named but missing is a fault, and no reason to skip."""
    if not (name := os.environ.get("SITEMILL_DATA")):
        pytest.skip("SITEMILL_DATA does not name a folder with the public sets: see docs/data.md")
    folder = ROOT / Path(name).expanduser()
    assert folder.is_dir(), f"SITEMILL_DATA names {folder}, which is not a folder"
    return folder
