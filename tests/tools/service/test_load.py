"""A slow page, a full queue and the end of the service."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests import documents
from tests.shop import shop
from tests.tools.service.conftest import started
from tests.web import Reply, page, prose

pytestmark = pytest.mark.xdist_group("service")


def held(release, html):
    return lambda hit: release.wait(100) and html


def test_a_slow_page_does_not_hold_up_the_others(service, serve, wait_until):
    release, folder = Event(), service.scrapy.folder
    site = serve(shop() | {"/late": held(release, page("late"))})
    with ThreadPoolExecutor() as threads:
        slow = [
            threads.submit(service, html="<p>hold", profile="mine"),
            threads.submit(service, url=f"{site.url}/late", siblings=[]),
        ]
        try:
            wait_until(lambda: (folder / "held").exists() and site.paths)
            assert prose(3) in service("text", url=f"{site.url}/item/3").text
            assert not any(answer.done() for answer in slow)
        finally:
            release.set()
            (folder / "released").touch()
    assert [answer.result().status for answer in slow] == [200, 200]


def test_pages_and_documents_meet_the_deadline(strict, serve):
    site = serve({"/a.pdf": Reply(documents.endless())})
    assert strict(html="<p>hold").failure == (504, "too-slow")
    assert strict(url=f"http://allowed.example:{site.server_port}/a.pdf").failure == (504, "too-slow")


def test_past_the_queue_the_answer_is_503(strict, serve, wait_until):
    release = Event()
    site = serve({"/late": held(release, None)})
    with ThreadPoolExecutor() as threads:
        first = threads.submit(strict, url=f"http://allowed.example:{site.server_port}/late")
        wait_until(lambda: site.paths)
        refused, form = strict(html="<p>Rye"), strict.send("GET", "/")
        release.set()
    assert (refused.failure, refused.headers["Retry-After"], form.status) == ((503, "busy"), "1", 200)
    assert first.result().failure == (502, "http-404")
    assert strict().failure == (400, "bad-request")


def test_a_caller_who_hangs_up_frees_its_place(strict, wait_until):
    def send_a_part():
        connection.close()
        connection.request("POST", "/distill", "{", strict.headers | {"Content-Length": "99"})

    with strict.connect() as connection:
        # It may itself find the place taken, by the request that looks whether it has come.
        wait_until(lambda: send_a_part() or strict().status == 503)
    wait_until(lambda: strict().status == 400)


def test_a_signal_lets_the_requests_in_progress_finish(tmp_path, serve, wait_until):
    release = Event()
    site = serve({"/late": held(release, None)})

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", service.port)) != 0

    with started(tmp_path, SITEMILL_PRIVATE_HOSTS="127.0.0.1") as service, service.connect() as connection:
        connection.request("POST", "/distill", json.dumps({"url": f"{site.url}/late"}))
        wait_until(lambda: site.paths)
        service.process.send_signal(signal.SIGINT)
        wait_until(is_closed)
        release.set()
        assert json.load(connection.getresponse())["error"] == "http-404"
        service.process.wait()
