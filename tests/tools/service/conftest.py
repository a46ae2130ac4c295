"""Two services, which the tests share. For both, a stub resolves every name to loopback, where the tests' sites are."""

import json
import signal
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

import pytest

from tests.conftest import Scrapy
from tests.crawl.middlewares.test_safety import stub
from tests.web import Site

TOKEN = "s3cret"
STEPS = """
import time
from pathlib import Path
from crawler import Step

class Obeying(Step):
    def process_item(self, page):
        if "hold" in page.source:
            Path("held").touch()
            while not Path("released").exists():
                time.sleep(0.01)
        if "drop" in page.source:
            from scrapy.exceptions import DropItem
            raise DropItem("not wanted")
        page["quotient"] = 1 / ("fail" not in page.source)
        return page
"""


@dataclass
class Answer:
    status: int
    headers: object
    text: str

    @property
    def json(self):
        assert self.headers.get_content_type() == "application/json"
        return json.loads(self.text)

    @property
    def failure(self):
        assert self.json["cause"]
        return self.status, self.json["error"]


class Client:
    def __init__(self, scrapy, process, headers):
        self.scrapy, self.process, self.headers = scrapy, process, headers
        line = process.stdout.readline()
        assert line.startswith("Serving on http://127.0.0.1:"), process.communicate()
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2].strip("/"))

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))

    def send(self, method, path, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in (self.headers | headers).items() if value}
        with self.connect() as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def __call__(self, view=None, **order):
        return self.send("POST", "/distill", json.dumps(order | {"as": view}))


@contextmanager
def started(folder, *flags, env=(), headers=(), **settings):
    scrapy = Scrapy(folder)
    scrapy.env |= dict(env)
    (folder / "own_steps.py").write_text(STEPS)
    (folder / "mine.toml").write_text('extends = "text"\nadd = ["own_steps.Obeying"]')
    pairs = (("-s", f"{name}={value}") for name, value in (stub(scrapy) | {"DOWNLOAD_DELAY": 0} | settings).items())
    with scrapy.start("serve", "--port", 0, *flags, *sum(pairs, ())) as process:
        try:
            yield Client(scrapy, process, dict(headers))
            process.send_signal(signal.SIGTERM)
            log = process.communicate()[1]
            assert (process.returncode, "Traceback" in log, "ERROR" in log) == (0, False, False), log
        finally:
            process.kill()


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    limits = {"DOWNLOAD_MAXSIZE": 50_000, "SITEMILL_MAX_DOCUMENT_SIZE": 200_000, "SITEMILL_DOCUMENT_MEMORY": 250 << 20}
    limits |= {"SITEMILL_MAX_ELEMENTS": 2000, "SITEMILL_WORKERS": 2, "SITEMILL_PRIVATE_HOSTS": "127.0.0.1"}
    with started(
        tmp_path_factory.mktemp("service"), "-a", "profile=default", "-a", "profile=mine.toml", **limits
    ) as it:
        yield it


@pytest.fixture(scope="package")
def proxy():
    site = Site({})
    yield site
    site.stop()


@pytest.fixture(scope="package")
def strict(tmp_path_factory, proxy):
    """It has a token, a queue of one and a short deadline, and trusts one name."""
    given = {"env": {"SITEMILL_TOKEN": TOKEN, "http_proxy": proxy.url}, "headers": {"Authorization": f"Bearer {TOKEN}"}}
    given |= {"SITEMILL_PAGE_TIMEOUT": 0.3, "SITEMILL_PRIVATE_HOSTS": "allowed.example"}
    with started(tmp_path_factory.mktemp("strict"), "--queue", 1, "-a", "profile=mine.toml", **given) as client:
        yield client
