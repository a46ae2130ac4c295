"""Crawls with a browser's cookies."""

import gzip
import time

import pytest

from crawler.core.errors import SitemillError
from crawler.crawl.login.session import Login
from crawler.crawl.login.signs import is_sign_in_form
from tests.crawl.middlewares.test_safety import all_bytes, stub
from tests.web import Reply, page, prose, redirect

FORM = "<form method=post><input name=user><input type=password name=pass><button>Go</button></form>"
SIGN_IN = page("Members", "/", text=f"Please sign in to read this. {FORM}")
PATHS = [f"/p{number}" for number in range(6)]
FILE = """# Netscape HTTP Cookie File

#HttpOnly_www.mill.example\tFALSE\t/\tFALSE\t0\town\t1
.mill.example\tTRUE\t/\tFALSE\t4102444800.5\tshared\ta=b c
.mill.example\tTRUE\t/shop\tFALSE\t\tshop\t
.mill.example\tTRUE\t/\tTRUE\t0\tsecure\t4
.mill.example\tTRUE\t/\tFALSE\t1000\told\t5
\tFALSE\t/home\tFALSE\t0\tlocal\t7
.bank.example   TRUE   /   FALSE   0   bank   6
"""


def cookie_file(folder, value, host="127.0.0.1"):
    (path := folder / "cookies.txt").write_text(f"#HttpOnly_{host}\tFALSE\t/\tFALSE\t0\tsid\t{value}\n")
    return path


def sent(login, url):
    return "; ".join(cookie.pair for cookie in login.jar.cookies_for(url))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_cookie_goes_where_a_browser_would_send_it(tmp_path, encoding, newline):
    (path := tmp_path / "cookies.txt").write_text(FILE, encoding, newline=newline)
    login = Login(str(path), ["mill.example"])
    assert sent(login, "https://www.mill.example/shop/a") == "shop=; own=1; shared=a=b c; secure=4"
    for url in "http://mill.example:81/shopping", "http://a.www.mill.example/":
        assert sent(login, url) == "shared=a=b c"
    assert sent(login, "http://windmill.example/") == sent(login, "http://bank.example/") == ""


def test_a_site_renews_and_removes_its_own_cookies_and_no_others(tmp_path):
    login = Login(str(cookie_file(tmp_path, "old", "a.mill.co.uk")), ["a.mill.co.uk"])
    for header in "sid=new; Path=/", "here=1", "all=1; Domain=.MILL.co.uk; Path=/", "wide=1; Domain=co.uk; Path=/":
        login.jar.receive("http://a.mill.co.uk/shop/rye", header)
    login.jar.receive("http://a.mill.co.uk/", "planted=1; Domain=b.mill.co.uk")
    assert sent(login, "http://a.mill.co.uk/shop/") == "here=1; sid=new; all=1"
    assert (sent(login, "http://b.mill.co.uk/"), sent(login, "http://other.co.uk/")) == ("all=1", "")
    for header in "sid=; Max-Age=0", "all=; Domain=mill.co.uk; expires=Thu, 01-Jan-1970 00:00:01 GMT":
        login.jar.receive("http://a.mill.co.uk/", header)
    assert sent(login, "http://a.mill.co.uk/") == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sid=s3cret", "line 1: a line of a cookies.txt has a domain"),
        ('[{"value": "s3cret"}]', "is JSON"),
        ("other.example\tFALSE\t/\tFALSE\t0\tsid\ts3cret", "has no cookie for mill.example"),
        (f"mill.example\tFALSE\t/\tFALSE\t{time.time() - 9:.0f}\tsid\ts3cret", "has expired"),
        (None, "must name a cookies.txt file"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named_and_not_quoted(tmp_path, text, cause):
    (path := tmp_path / "cookies.txt").write_text(text or "")
    with pytest.raises(SitemillError, match=cause) as raised:
        Login(str(path) if text else "sid=s3cret", ["mill.example"])
    assert "s3cret" not in str(raised.value)


def test_a_form_beside_a_text_or_for_a_new_password_is_no_sign_in_page():
    new = FORM.replace("<button>", "<input type=password><button>")
    assert is_sign_in_form(SIGN_IN) and is_sign_in_form(f"<body class=sidebar>{FORM}{new}<footer>{prose(1, 20)}")
    others = f"<p>{prose(1, 20)}{FORM}", f"<p>Rye<aside>{FORM}</aside>", f"<p>Rye<div hidden>{FORM}</div>", new
    assert not any(map(is_sign_in_form, others))


class Club:
    """Each page renews the cookie. A cookie holds for so many pages, or until its reader signs out."""

    def __init__(self, refusal, *, public=(), links=("/logout.html",)):
        self.refusal, self.public, self.links = refusal, public, links
        self.valid, self.left = {"s3cret"}, 99

    def __call__(self, hit):
        is_member = (hit.headers["Cookie"] or "").removeprefix("sid=") in self.valid and self.left > 0
        if hit.path.startswith(("/login", "/enter")):
            return SIGN_IN
        if hit.path == "/logout.html":
            self.valid.clear()
        if hit.path == "/admin" or not (is_member or hit.path in self.public):
            return self.refusal
        if hit.path not in ("/", *PATHS):
            return None
        self.left -= 1
        self.valid.add(renewed := f"fr3sh{len(self.valid)}")
        html = page(hit.path, *PATHS, *self.links * is_member)
        headers = {"Set-Cookie": f"sid={renewed}; Path=/" if is_member else None, "Content-Encoding": "gzip"}
        return Reply(gzip.compress(html.encode()), headers=headers)


def test_a_members_site_is_crawled_and_its_cookies_go_nowhere_else(serve, crawl, scrapy):
    other = serve({"*": Reply(b"GIF89a", type="image/gif")})
    club = Club(redirect("/login?next=x", 302), links=("/logout.html", "/admin", "/picture"))
    site, picture = serve({"*": club}), f"http://bank.example:{other.server_port}/a.gif"
    site.pages["/picture"] = page("/picture", head=f'<link rel=icon href="{picture}">')
    file = cookie_file(scrapy.folder, "s3cret")
    file.write_text(saved := file.read_text() + FILE)
    given = {"assets": "true", "SITEMILL_PRIVATE_HOSTS": "*", "COOKIES_DEBUG": 1, "COOKIES_ENABLED": 1, **stub(scrapy)}
    result = crawl(site, "-L", "DEBUG", cookies=file, **given)

    assert result.paths == ["/", *PATHS, "/picture"]
    assert result.skipped == {"/logout.html": "action", "/admin": "sign-in"}
    assert {hit.headers["Cookie"][:9] for hit in site.hits if hit.path in PATHS} == {"sid=fr3sh"}
    assert {hit.headers["Cookie"] for hit in other.hits} == {None}
    written = all_bytes(result.out) + result.log.encode()
    assert b"s3cret" not in written and b"fr3sh" not in written and file.read_text() == saved


def test_a_login_that_expires_fails_the_run_and_a_new_one_resumes_it(serve, crawl, scrapy):
    site = serve({"*": (club := Club(SIGN_IN, links=())), "/robots.txt": None, "/sitemap.xml": None})
    stale = crawl(site, cookies=cookie_file(scrapy.folder, "stale"), status=1)
    assert f"cookies.txt has expired: {site.url}/ asks to sign in" in stale.log
    assert (stale.paths, stale.report["outcome"]) == ([], "failed")

    club.left, file = 3, cookie_file(scrapy.folder, "s3cret")
    assert "has expired" in crawl(site, cookies=file, status=1).log
    club.left = 99
    result = crawl(site, cookies=file)
    assert {path: record["text"] for path, record in result.by_path.items()} == {p: prose(p) for p in ("/", *PATHS)}
    assert b"Please sign in" not in all_bytes(result.out)


@pytest.mark.parametrize("refusal", [redirect("/enter", 302), Reply(status=401)], ids=["redirect", "401"])
def test_public_pages_do_not_hide_that_the_login_has_expired(serve, crawl, scrapy, refusal):
    site = serve({"*": Club(refusal, public=("/", *PATHS[:3])), "/robots.txt": None, "/sitemap.xml": None})
    result = crawl(site, cookies=cookie_file(scrapy.folder, "stale"), status=1)
    assert "has expired: 3 of the pages of" in result.log and result.paths == ["/", *PATHS[:3]]
