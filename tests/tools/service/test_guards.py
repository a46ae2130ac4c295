"""A caller is not the operator. Every URL here leads to a server of the test's own, on loopback."""

import gzip
import json
from base64 import b64encode

import pytest
from scrapy.settings import Settings

from crawler.core.errors import SitemillError
from crawler.tools.service import server
from tests.tools.service.conftest import TOKEN
from tests.web import page, redirect, star

pytestmark = pytest.mark.xdist_group("service")

ORDER = json.dumps({"html": "<p>Rye", "as": "tree"})


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "public.example"])
def test_no_private_address_is_fetched_by_any_way(strict, serve, proxy, name):
    target = serve(star(1))
    private = f"http://{name}:{target.server_port}/"
    site = serve({"/": redirect(private), "/a": page("a")})
    allowed = f"http://allowed.example:{site.server_port}/"
    answers = [strict(url=private), strict(url=allowed), strict(html="<p>Rye", siblings=[private])]
    site = serve({"/robots.txt": redirect(private)})
    answers.append(strict(url=f"http://allowed.example:{site.server_port}/"))

    assert [answer.failure for answer in answers] == [(403, "private-address")] * 4
    assert "SITEMILL_PRIVATE_HOSTS" in answers[0].json["cause"]
    assert (name == "127.0.0.1") == ("127.0.0.1" in answers[0].text)
    assert target.hits == proxy.hits == []


def test_the_search_for_siblings_is_guarded_too(service, serve):
    target = serve(star(1))
    private = f"http://public.example:{target.server_port}/"
    site = serve({"/a": page("a", "/b", private), "*": redirect(private), "/robots.txt": ""})
    assert service(url=f"{site.url}/a").json["warnings"] == ["no-sibling"]
    assert service(html=page("a", "/p0"), url=private, siblings="auto").json["warnings"] == ["no-sibling"]
    assert "/b" in site.paths and target.hits == []


def test_no_file_is_read(service, serve):
    (secret := service.scrapy.folder / "secret.html").write_text("<p>the-secret-word")
    (profile := service.scrapy.folder / "other.toml").write_text('extends = "text"')
    for name in str(secret), secret.name, secret.as_uri(), "-":
        assert service(url=name).failure == service(html="", siblings=[name]).failure == (400, "bad-request")
    for name in str(profile), profile.name, '{"extends": "text"}':
        assert service(html="", profile=name).failure == (400, "bad-request")
    assert service(url=serve({"/": redirect(secret.as_uri())}).url).failure == (502, "http-301")


def test_another_site_cannot_use_it(service, serve):
    other, renamed = serve({}).url, f"public.example:{service.port}"
    for headers in {"Origin": other}, {"Origin": "null"}, {"Host": renamed, "Origin": f"http://{renamed}"}:
        for path in "/distill", "/":
            assert service.send("POST", path, ORDER, **headers).failure == (403, "forbidden")
    own = f"localhost:{service.port}"
    assert service.send("POST", "/distill", ORDER, Host=own, Origin=f"http://{own}").status == 200


def test_a_token_is_needed_for_everything(strict, serve):
    def basic(password):
        return "Basic " + b64encode(f"anyone:{password}".encode()).decode()

    for offered in None, "Bearer s3cre", TOKEN, basic("x"), "Basic é", "Bearer é":
        for method, path in ("POST", "/distill"), ("GET", "/"), ("GET", "/openapi.json"):
            answer = strict.send(method, path, Authorization=offered)
            assert (answer.failure, answer.headers["WWW-Authenticate"][:5]) == ((401, "unauthorized"), "Basic")
    assert strict.send("GET", "/", Authorization=basic(TOKEN), Host="public.example").status == 200
    assert strict.send("POST", "/distill", ORDER, Origin=serve({}).url).failure == (403, "forbidden")


def test_an_address_that_is_not_loopback_needs_a_token(monkeypatch):
    runs = []
    monkeypatch.setattr(server, "is_loopback", lambda name: False)
    monkeypatch.setattr(server, "with_extractor", lambda *arguments: runs.append(arguments))
    with pytest.raises(SitemillError, match="SITEMILL_TOKEN"):
        server.serve(server.Service("127.0.0.1", 0, 1, "", []), Settings(), print)
    assert runs == []


def test_bodies_have_a_limit(service):
    large = json.dumps({"html": "rye " * 15_000}).encode()
    answers = [
        service.send("POST", "/distill", large),
        service.send("POST", "/distill", iter([large])),
        service.send("POST", "/distill", gzip.compress(large), Content_Encoding="gzip"),
    ]
    assert [answer.failure for answer in answers] == [(413, "body-too-large")] * 3


def test_a_start_that_fails_says_why(service, scrapy):
    taken, unknown = scrapy("serve", "--port", service.port), scrapy("serve", "--port", 0, "-a", "profile=no.toml")
    assert (taken.returncode, taken.stdout, taken.stderr.count("\n")) == (1, "", 1) and "in use" in taken.stderr
    assert (unknown.returncode, unknown.stdout) == (1, "") and "no file" in unknown.stderr
