import json

from tests.web import Reply, page, prose, redirect


def test_a_url_with_a_sibling(serve, scrapy):
    site = serve({"/a": redirect("/b"), "/b": Reply(page("b").encode("utf-16")), "/c": page("c")})
    record = json.loads(scrapy("distill", f"{site.url}/a", "--sibling", f"{site.url}/c", "--as", "json").stdout)

    assert (record["url"], record["status"], record["text"]) == (f"{site.url}/b", 200, prose("b"))
    assert record["template"]["siblings"] == [f"{site.url}/c"]
    assert list(scrapy.folder.iterdir()) == []


def test_the_tree_of_standard_input_shows_source_ranges(scrapy):
    lines = scrapy("distill", "-", "--as", "tree", input="<div><p>Hello, <a>Sandra</a>!</p><p></p></div>").stdout
    (line,) = [line for line in lines.splitlines() if "Hello" in line]
    assert "Hello, Sandra!" in line
    assert "8" in line and "29" in line


def test_a_form_turns_on_the_steps_that_it_needs(scrapy):
    (scrapy.folder / "a.html").write_text(page("a"))
    assert (
        scrapy("distill", "a.html", "-a", "profile=text", "--as", "markdown").stdout == f"# Story a\n\n{prose('a')}\n"
    )


def test_a_page_that_cannot_be_had_is_named(serve, scrapy):
    site = serve({})
    done = scrapy("distill", f"{site.url}/gone")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "404" in done.stderr


def test_robots_txt_is_asked_only_for_the_siblings_that_are_found(serve, scrapy):
    site = serve({path: page(path, "/b", "/c") for path in ("/a", "/b", "/c")})
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /a\nDisallow: /b"
    done = scrapy("distill", f"{site.url}/a", "--sibling", "auto", "--as", "json", "-s", "DOWNLOAD_DELAY=0")

    assert json.loads(done.stdout)["template"]["siblings"] == [f"{site.url}/c"]
    assert site.paths == ["/a", "/c"]
    assert {hit.headers["Accept-Language"] for hit in site.hits} == {"*"}
    assert "-a url=" in scrapy("distill", "-", "--sibling", "auto").stderr


def test_an_empty_text_is_explained(scrapy):
    done = scrapy("distill", "-", input='<title>App</title><div id="root"></div><script src="/app.js"></script>')
    assert (done.stdout, done.stderr) == ("\n", "sitemill: warning: needs-javascript; add -a render=auto\n")
