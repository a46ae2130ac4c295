"""What a hostile or careless site cannot make the crawl do. Every name here resolves to loopback, by a stub."""

import gzip
import ssl
from base64 import b64encode

import psutil
import trustme

from tests.web import Reply, page, redirect, star

RESOLVER = """
from scrapy.resolver import CachingThreadedResolver
from twisted.internet.defer import succeed


class Loopback(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return succeed("127.0.0.1")
"""


def stub(scrapy):
    (scrapy.folder / "stub.py").write_text(RESOLVER)
    return {"TWISTED_DNS_RESOLVER": "stub.Loopback"}


def all_bytes(out):
    return b"".join(gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in out.iterdir())


def test_only_http_is_fetched_and_no_entity_is_expanded(serve, crawl, scrapy):
    secret = scrapy.folder / "secret.html"
    secret.write_text("<p>the-secret-word")
    local = f"file://127.0.0.1{secret}"
    site = serve(
        {"/": page("/", local, "/to-file", "data:text/html,x"), "/to-file": redirect(local), "/ok": page("/ok")}
    )
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    site.pages["/sitemap.xml"] = (
        f'<!DOCTYPE urlset [<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "file://{secret}">'
        f'<!ENTITY net SYSTEM "{site.url}/entity">]><urlset>'
        + "".join(f"<url><loc>{loc}</loc></url>" for loc in [local, "/&e9;", "/&file;", "/&net;", f"{site.url}/ok"])
        + "</urlset>"
    )
    result = crawl(site)

    assert result.paths == ["/", "/ok"]
    assert b"the-secret-word" not in all_bytes(result.out)
    assert not [path for path in site.paths if "secret" in path or "haha" in path or path == "/entity"]


def test_a_public_name_may_not_lead_to_a_private_address(serve, crawl, scrapy):
    target = serve(star(0))
    public = f"http://public.example:{target.server_port}/"
    private_seed = serve({"/": redirect(f"http://rebound.example:{target.server_port}/")})
    result = crawl(f"{public},{private_seed.url}", status=1, **stub(scrapy))

    assert result.report["skipped"] == {"private-address": 2, "redirect": 1}
    assert target.hits == []
    assert crawl(public, out="trusted", SITEMILL_PRIVATE_HOSTS="public.example", **stub(scrapy)).paths == ["/"]


def test_a_public_site_may_not_redirect_to_a_private_address_and_a_proxy_is_exempt(serve, crawl, scrapy):
    target = serve(star(0))
    proxy = serve({"http://good.example/": page("/"), "http://good.example/robots.txt": "", "*": redirect(target.url)})
    scrapy.env |= {"http_proxy": proxy.url, "no_proxy": "127.0.0.1"}
    result = crawl("http://good.example/,http://bad.example/")

    assert [record["url"] for record in result.records] == ["http://good.example/"]
    assert result.records[0]["ip"] is None
    assert target.hits == []


def test_certificates_are_verified_unless_that_is_turned_off(serve, crawl, scrapy):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = serve(star(1), tls=context)

    assert crawl(site, status=1).skipped == {"/": "tls-failed"}
    assert site.hits == []
    assert crawl(site, DOWNLOAD_VERIFY_CERTIFICATES=0).paths == ["/", "/p0"]
    authority.cert_pem.write_to_path(scrapy.folder / "ca.pem")
    scrapy.env["SSL_CERT_FILE"] = str(scrapy.folder / "ca.pem")
    assert crawl(site, out="verified").paths == ["/", "/p0"]


def test_a_wildcard_certificate_covers_an_international_name_and_no_other_domain(serve, crawl, scrapy):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("*.mill.example").configure_cert(context)
    authority.cert_pem.write_to_path(scrapy.folder / "ca.pem")
    port, names = serve(star(0), tls=context).server_port, ("mühle.mill", "mühle.other", "mühle.deep.mill")
    given = {"seeds": ",".join(f"https://{name}.example:{port}/" for name in names), "SITEMILL_PRIVATE_HOSTS": "*"}
    assert crawl(out="untrusted", status=1, **given, **stub(scrapy)).report["skipped"] == {"tls-failed": 3}

    scrapy.env["SSL_CERT_FILE"] = str(scrapy.folder / "ca.pem")
    result = crawl(**given, **stub(scrapy))
    assert [record["url"] for record in result.records] == [f"https://xn--mhle-0ra.mill.example:{port}/"]
    assert result.report["skipped"] == {"tls-failed": 2}


def test_all_proxy_is_used_or_the_crawl_refuses_to_start(serve, crawl, scrapy):
    site = serve(star(0))
    proxy = serve({f"{site.url}/": page("/")})
    scrapy.env["ALL_PROXY"] = proxy.url.replace("http://", "socks5://ada:hunter2@")
    refused = crawl(site, status=1)
    for said in refused.log, scrapy("distill", site.url).stderr:
        assert "ALL_PROXY names a socks5 proxy" in said and "hunter2" not in said
    assert (refused.out.exists(), proxy.hits) == (False, [])

    scrapy.env["ALL_PROXY"] = proxy.url
    assert (crawl(site).paths, site.hits) == (["/"], [])


def test_a_credential_in_the_settings_is_refused_for_several_hosts(serve, crawl, scrapy):
    sites, cookie = [serve(star(0)) for _ in "ab"], '{"Cookie": "id=c00kie"}'
    urls = [site.url for site in sites]
    for log in (
        crawl(",".join(urls), status=1, DEFAULT_REQUEST_HEADERS=cookie).log,
        crawl(",".join(urls), status=1, HTTPAUTH_USER="ada", HTTPAUTH_DOMAIN="").log,
        scrapy("distill", urls[0], "--sibling", urls[1], "-s", f"DEFAULT_REQUEST_HEADERS={cookie}").stderr,
    ):
        assert "which is a credential, and it would go to 2 hosts" in log and "c00kie" not in log
    assert [site.hits for site in sites] == [[], []]


def test_a_bare_domain_falls_back_to_http(serve, crawl, scrapy):
    # It refuses CONNECT, as a host with no HTTPS refuses the connection.
    proxy = serve({"http://plain.example/": page("/")})
    scrapy.env |= {"http_proxy": proxy.url, "https_proxy": proxy.url}
    assert [record["url"] for record in crawl("plain.example").records] == ["http://plain.example/"]


def test_credentials_are_used_and_stay_out_of_everything(serve, crawl):
    token = b64encode(b"ada:hunter2").decode()
    other = serve(star(0))

    def guarded(hit):
        inside = Reply(page(hit.path, "/inner"), headers={"Set-Cookie": "id=fr3sh"})
        return inside if hit.headers["Authorization"] == f"Basic {token}" else Reply(status=401)

    site = serve({"*": guarded, "/robots.txt": redirect(f"{other.url}/robots.txt"), "/sitemap.xml": None})
    headers = '{"X-Api-Key": "k3y-k3y", "Cookie": "id=c00kie"}'
    seed = site.url.replace("://", "://ada:hunter2@")
    login = {"HTTPAUTH_USER": "bob", "HTTPAUTH_PASS": "s3cret", "HTTPAUTH_DOMAIN": "elsewhere.example"}
    result = crawl(seed, "-L", "DEBUG", DEFAULT_REQUEST_HEADERS=headers, **login)

    assert result.paths == ["/", "/inner"]
    assert [hit.headers[name] for hit in other.hits for name in ("Authorization", "Cookie", "X-Api-Key")] == [None] * 3
    assert {hit.headers["Cookie"] for hit in site.hits} == {"id=c00kie"}
    assert {hit.headers["Accept-Encoding"] for hit in site.hits} == {"gzip, deflate, br"}
    written = all_bytes(result.out) + result.log.encode()
    assert [
        word for word in ("hunter2", token, "s3cret", "k3y-k3y", "c00kie", "fr3sh") if word.encode() in written
    ] == []


def test_a_crawl_listens_on_no_port_and_connects_only_to_its_site(serve, scrapy, wait_until):
    site = serve(star(3) | {"/p1": Reply(delay=60)})
    process = psutil.Process(scrapy.start(*scrapy.crawl_args("site", seeds=site.url)).pid)
    wait_until(lambda: "/p1" in site.paths)

    sockets = [c for p in (process, *process.children()) for c in p.net_connections("inet")]
    assert {c.raddr and tuple(c.raddr) for c in sockets} == {site.server_address}


def test_oversized_bodies_and_sitemaps_are_skipped(serve, crawl):
    bomb = gzip.compress(b"<p>" + b" " * 50_000_000)
    site = serve(
        {
            "/": page("/", "/bomb", "/big", "/garbled"),
            "/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}),
            "/big": "<p>" + "x" * 2_000_000,
            "/garbled": Reply(b"not brotli at all", headers={"Content-Encoding": "br"}),
            "/robots.txt": "Sitemap: /map.xml.gz",
            "/map.xml.gz": Reply(bomb, type="application/gzip"),
        }
    )
    result = crawl(site, DOWNLOAD_MAXSIZE=1_000_000, SITEMILL_MAX_SITEMAP_SIZE=1_000_000)

    assert result.paths == ["/"]
    assert result.skipped == dict.fromkeys(["/bomb", "/big", "/map.xml.gz"], "too-large") | {"/garbled": "damaged"}
    cut = {headers["WARC-Target-URI"]: headers.get("WARC-Truncated") for headers, _ in result.archived("response")}
    assert cut[f"{site.url}/big"] == "length"


def test_another_download_handler_fetches_nothing_that_needs_the_guard(serve, crawl, scrapy):
    given = stub(scrapy) | {
        "DOWNLOAD_HANDLERS": '{"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}'
    }
    target = serve(star(0))
    public = f"http://public.example:{target.server_port}/"

    refused = crawl(public, status=1, **given)
    assert "DOWNLOAD_HANDLERS cannot keep a crawl away from private addresses" in refused.log
    assert not refused.out.exists()
    assert crawl(serve({"/": redirect(public)}), status=1, **given).report["skipped"]["private-address"] == 1
    assert target.hits == []
