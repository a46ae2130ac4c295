import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from tests import documents
from tests.shop import PROMISE, item, shelf, shop
from tests.web import Reply, in_turn, page, path_of, prose, redirect

pytestmark = pytest.mark.xdist_group("service")


def siblings(answer):
    return [path_of(url) for url in answer.json["template"]["siblings"]]


def test_the_answer_is_what_distill_prints(service, serve, scrapy):
    site = serve(shop())
    asked = service(url=f"{site.url}/item/3")
    done = scrapy("distill", f"{site.url}/item/3", "--sibling", "auto", "--as", "json", "-s", "DOWNLOAD_DELAY=0")
    printed = json.loads(done.stdout)

    assert asked.json | {"fetched_at": None} == printed | {"fetched_at": None}
    assert prose(3) in printed["text"] and PROMISE not in printed["text"]
    assert [path[:6] for path in siblings(asked)[:5]] == ["/item/"] * 5


@pytest.mark.parametrize(
    ("view", "media_type", "part"),
    [
        ("text", "text/plain", f"{prose('a')}\n"),
        ("markdown", "text/markdown", "# Story a\n"),
        ("html", "text/html", "<h1>Story a</h1>"),
        ("tree", "text/plain", "Copyright"),
        ("report", "text/html", "<!doctype html>"),
    ],
)
def test_each_form_has_its_type(service, view, media_type, part):
    answer = service(view, html=page("a"), profile="text")
    assert (answer.status, answer.headers["Content-Type"]) == (200, f"{media_type}; charset=utf-8")
    assert part in answer.text


def test_html_with_its_url_and_named_siblings(service, serve):
    site = serve(shop())
    answer = service(html=item(3, 24), url=f"{site.url}/mine", siblings=[f"{site.url}/item/9"])
    assert (answer.json["url"], siblings(answer), site.paths) == (f"{site.url}/mine", ["/item/9"], ["/item/9"])
    assert service(url=f"{site.url}/item/3", siblings=[]).json["warnings"] == ["no-sibling"]
    assert site.paths == ["/item/9", "/item/3"]


def test_only_the_groups_like_a_value(service):
    html = shelf(0, 24, 6)
    assert "Sack number 4" in service("groups", html=html, like="Sack number 2").text
    assert service(html=html, like=["Sack number 77"]).json["groups"] == []


def test_json_as_programs_really_send_it(service):
    html = page("a", text=f"Café. {prose('a')}")
    order, clean = json.dumps({"html": html}, ensure_ascii=False), service(html=html).json
    for body in order.encode("utf-8-sig"), order.encode("utf-16"):
        assert service.send("POST", "/distill", body).json == clean
    assert service.send("POST", "/distill", gzip.compress(order.encode()), Content_Encoding="gzip").json == clean
    assert service(html="\ufeff" + html).json["text"] == clean["text"]
    assert service(html=html.replace("é", "\ud83d")).json["text"].startswith("Caf\ufffd.")


def test_a_site_is_searched_once_and_remembered(service, serve):
    site = serve(shop() | {"/robots.txt": "User-agent: *\nDisallow: /item/5"})
    with ThreadPoolExecutor() as threads:
        first = list(threads.map(lambda number: service(url=f"{site.url}/item/{number}"), (20, 21, 22)))
    searched = [path for path in site.paths if path not in ("/item/20", "/item/21", "/item/22")]
    assert all(len(siblings(answer)) >= 4 for answer in first)
    assert len(searched) == len(set(searched)) <= 10 and "/item/5" not in searched

    site.hits.clear()
    assert PROMISE not in service("markdown", url=f"{site.url}/item/12", profile="full").text
    assert [hit.path for hit in site.hits] == ["/item/12"]
    assert siblings(service(url=f"{site.url}/shelf/3"))[0].startswith("/shelf/")


def test_what_one_caller_sends_or_unlocks_is_not_shown_to_another(service, serve):
    pages = shop()
    site = serve({"*": lambda hit: pages.get(hit.path) if hit.headers["Authorization"] else None, "/open": item(1, 9)})
    assert siblings(service(url=site.url.replace("://", "://ada:pw@") + "/item/3"))
    service(html=item(2, 9), url=f"{site.url}/forged", siblings="auto")
    assert siblings(service(url=f"{site.url}/open")) == []


def test_robots_txt_and_retry_after_are_heeded(service, serve):
    site = serve({"/robots.txt": in_turn(Reply(status=500), "User-agent: *\nDisallow: /no"), "/to": redirect("/no")})
    site.pages["/tired"] = Reply(status=429, headers={"Retry-After": 600})
    failures = [service(url=site.url + path).failure for path in ("/no", "/no", "/to", "/tired", "/tired")]

    assert failures == [(502, "robots-unreachable"), *[(403, "robots")] * 2, (502, "http-429"), (503, "host-busy")]
    assert site.paths == ["/to", "/tired"]


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (None, (502, "http-404")),
        (Reply(raw=b""), (502, "connection-failed")),
        (redirect("/a"), (502, "redirect-loop")),
        (Reply(b"\x89PNG", type="image/png"), (422, "not-html")),
        (page("a", text="rye " * 20_000), (422, "too-large")),
        ("<p>Rye" * 3000, (422, "too-many-elements")),
        (Reply(documents.report(1) + b" " * 300_000), (422, "too-large")),
        (Reply(documents.locked()), (422, "encrypted")),
        (Reply(documents.endless()), (500, "worker-died")),
        (Reply(raw=b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n" + documents.report(1)), (422, "truncated")),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_a_page_that_cannot_be_had(service, serve, reply, failure):
    assert service(url=f"{serve({'/a': reply}).url}/a").failure == failure


def test_documents_may_be_larger_than_pages_and_need_no_siblings(service, serve):
    site = serve({"/a.pdf": Reply(documents.report(2) + b" " * 60_000), "/b": Reply(documents.docx())})
    record = service(url=f"{site.url}/a.pdf").json
    assert (record["title"], record["blocks"][-1]["page"], record["warnings"]) == ("Mill report", 2, [])
    assert documents.OPENING in service("text", url=f"{site.url}/b").text
    assert site.paths == ["/a.pdf", "/b"]


def test_a_cut_page_says_so(service, serve):
    site = serve({"/a": Reply(raw=b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n" + page("a").encode())})
    assert "truncated" in service(url=f"{site.url}/a", siblings=[]).json["warnings"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("url=x", "not JSON"),
        ("[" * 20_000, "not JSON"),
        ("[]", "JSON object"),
        ("{}", "give url or html"),
        ('{"htlm": ""}', "did you mean 'html'"),
        ('{"html": 3}', "html must be a text"),
        ('{"html": "", "as": "markdwn"}', "did you mean 'markdown'"),
        ('{"html": "", "like": ["?"]}', "like must hold a word"),
        ('{"html": "", "siblings": "auto"}', "needs its url"),
        ('{"html": "", "siblings": ["a.html"]}', "'a.html' is not a URL"),
        ('{"url": "http://"}', "is not a URL"),
        ('{"url": "http://[/"}', "is not a URL"),
        (json.dumps({"html": "", "siblings": ["a"] * 17}), "siblings may have at most 16 values"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_order_is_told_why(service, body, cause):
    answer = service.send("POST", "/distill", body)
    assert answer.failure == (400, "bad-request") and cause in answer.json["cause"]


def test_other_paths_methods_and_bodies(service):
    assert service.send("POST", "/", b"\xff").status == 400
    assert service.send("GET", "/nothing").failure == (404, "not-found")
    answer = service.send("GET", "/distill")
    assert (answer.failure, answer.headers["Allow"]) == ((405, "method-not-allowed"), "POST")


def test_a_profile_that_was_named_at_start(service):
    assert [service(html="<p>Rye", profile=name).json["quotient"] for name in ("mine", "mine.toml")] == [1, 1]
    assert service(html="<p>drop", profile="mine").failure == (422, "dropped")
    assert service(html="<p>fail", profile="mine").failure == (500, "step-failed")


def test_the_description_fits_the_answers(service):
    description = service.send("GET", "/openapi.json").json
    operation = description["paths"]["/distill"]["post"]

    def fits(value, part):
        schema = part["content"]["application/json"]["schema"] | {"components": description["components"]}
        return jsonschema.Draft202012Validator(schema).is_valid(value)

    order = {"html": page("a"), "siblings": [], "like": "rye", "profile": "full"}
    assert fits(order | {"as": "json"}, operation["requestBody"])
    assert not fits(order | {"as": "pdf"}, operation["requestBody"])
    assert fits(record := service(**order).json, operation["responses"]["200"])
    assert not fits(record | {"sentences": [{"start": 0, "end": 1, "source": "x"}]}, operation["responses"]["200"])
    assert fits(service().json, operation["responses"]["400"])
