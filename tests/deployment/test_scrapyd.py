"""Real scrapyd servers on loopback."""

import re
import shlex
import signal
import subprocess
import sys
from itertools import count, takewhile

import psutil
import pytest

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page, records
from crawler.tools.scrapyd.shards import server_for
from tests.conftest import ROOT
from tests.crawl.browser.apps import app, shell
from tests.crawl.test_login import cookie_file
from tests.crawl.test_resume import assert_complete, ended, tree
from tests.deployment.conftest import Client, Scrapyd, bare_python, copy_project, foreign_environment, free_port
from tests.manual import follow
from tests.web import Output, Reply, page, prose, star

pytestmark = pytest.mark.xdist_group("scrapyd")


def test_every_spider_runs_from_the_egg(servers, serve, wait_until, tmp_path):
    server, site = servers[0], serve(star(3))
    (tmp_path / "saved.html").write_text(page("saved"))
    server.call("schedule", "DOWNLOAD_DELAY=0", "SITEMILL_WORKERS=2", spider="site", seeds=site.url, profile="full")
    server.call("schedule", spider="files", path=tmp_path, out="saved", profile="text", base_url="example.org")
    wait_until(server.idle)
    (out,) = server.root.glob("site-*")
    server.call("schedule", spider="warc", path=out, out="again", profile="text", jobid="second")
    wait_until(server.idle)

    crawled, again = Output(out), Output(server.root / "again")
    assert_complete(crawled, site.pages)
    assert {"entities", "groups", "sentences", "language"} <= crawled.records[0].keys()
    assert (again.paths, again.report["ok"], again.report["job"]) == (crawled.paths, True, "second")
    assert Output(server.root / "saved").by_path["/saved.html"]["text"] == prose("saved")


def test_pages_are_rendered_from_the_egg_with_a_login(servers, serve, wait_until, tmp_path):
    server, site = servers[0], serve(app({"/": shell("show('home')")}))
    given = {"seeds": site.url, "render": "auto", "cookies": cookie_file(tmp_path, "s3cret")}
    server.call("schedule", "DOWNLOAD_DELAY=0", spider="site", out="js", profile="text", **given)
    wait_until(server.idle)
    assert prose("home") in Output(server.root / "js").by_path["/"]["text"]
    assert {hit.headers["Cookie"] for hit in site.hits} == {"sid=s3cret"}


def test_a_job_is_cancelled_killed_and_resumed(servers, serve, wait_until):
    server, site = servers[1], serve(tree(120, delay=0.1))

    def schedule():
        settings = "DOWNLOAD_DELAY=0", "CONCURRENT_REQUESTS_PER_DOMAIN=2"
        return server.call("schedule", *settings, spider="site", seeds=f"{site.url}/p0", profile="text")["jobid"]

    for name, outcome in ("INT", "stopped"), ("KILL", "running"):
        wanted, job = len(site.hits) + 20, schedule()
        wait_until(lambda wanted=wanted: len(site.hits) >= wanted)
        workers = psutil.Process(server.call("listjobs")["running"][0]["pid"]).children()
        server.call("cancel", job=job, signal=name)
        wait_until(server.idle)
        assert workers
        wait_until(lambda workers=workers: ended(workers))
        (out,) = server.root.glob("site-*")
        assert (Output(out).report["outcome"], Output(out).report["ok"]) == (outcome, False)
    schedule()
    wait_until(server.idle)

    assert Output(out).report["resumed"]
    assert_complete(Output(out), site.pages)


def site_on(name, serve, pages):
    """Ports are chosen by the system, so it takes a few tries to get a site that falls to one server."""
    sites = (serve(pages) for _ in count())
    return next(site for site in sites if server_for(site.url.removeprefix("http://"), ["north", "south"]) == name)


def test_a_job_on_two_servers(servers, serve, scrapy, wait_until):
    north, south = servers
    slow, other = site_on("north", serve, star(2) | {"/p1": Reply(delay=100)}), site_on("south", serve, star(3))
    (scrapy.folder / "seeds.csv").write_text(f"name,url\nSlow,{slow.url}\nOther,{other.url}\n", "utf-16")
    (scrapy.folder / "mine.toml").write_text('extends = "text"\nadd = ["sentences"]')
    (scrapy.folder / "jobs.toml").write_text(
        f'[servers]\nnorth = "{north.url}"\nsouth = {{url = "{south.url}", user = "miller", password_env = "KEY"}}\n'
        '[jobs.mills]\nseeds = "seeds.csv"\nprofile = "mine.toml"\nexclude = ["/p2", "a,b"]\n'
        "settings = {DOWNLOAD_DELAY = 0}"
    )
    scrapy.env["KEY"] = "sesame"

    south.stop()
    first = scrapy("submit", "jobs.toml")
    assert (first.returncode, first.stdout.split(" as ")[0]) == (1, "mills on north: submitted")
    assert f"mills on south: {south.url} is down" in first.stderr
    assert first.stderr.endswith("sitemill submit jobs.toml mills --server south\n")

    south.start()
    south.ready()
    wait_until(lambda: "/p1" in slow.paths)
    second = scrapy("submit", "jobs.toml", "mills")
    assert second.returncode == 0
    assert "mills on north: skipped, because mills--" in second.stdout
    assert "mills on south: submitted" in second.stdout

    north.call("cancel", job=north.call("listjobs")["running"][0]["id"], signal="KILL")
    wait_until(lambda: north.idle() and south.idle())
    states = scrapy("shards", "jobs.toml")
    assert [line.split()[1:4] for line in states.stdout.splitlines()[1:]] == [
        ["north", "1", "killed"],
        ["south", "1", "finished"],
    ]
    assert (states.returncode, states.stdout.count("3 records")) == (1, 1)

    slow.pages["/p1"] = page("/p1")
    assert "south" not in scrapy("submit", "jobs.toml", "--server", "north").stdout
    wait_until(north.idle)
    merged = scrapy("merge", north.root / "mills@north", south.root / "mills@south", "--to", "all")
    assert merged.stdout == "6 records merged into all\n"
    out = scrapy.folder / "all"
    assert list(Verification(out)) == []
    for record in records(out):
        first_sentence = record["sentences"][0]
        assert (
            archived_page(out, record).source[slice(*first_sentence["source"])]
            == record["text"][: first_sentence["end"]]
        )
    assert "sesame" not in "".join(log.read_text() for log in south.folder.rglob("*.log"))

    scrapy.env["KEY"] = "barley"
    assert "401 Unauthorized: check its user and KEY" in scrapy("shards", "jobs.toml").stdout


def test_a_new_venv_that_is_set_up_as_the_manual_says_deploys_and_crawls(tmp_path, serve, wait_until):
    """The libraries are linked in and not downloaded. As for a user, pip leaves the venv's own setuptools in place."""
    project, python = copy_project(tmp_path / "project"), bare_python(tmp_path / "venv", seeded=True)
    (install,) = re.findall(r"(?m)^\$ (pip install .*)", (ROOT / "docs/scrapyd.md").read_text())
    command = [python, "-m", *shlex.split(install), "--no-index"]
    done = subprocess.run(command, cwd=project, env=foreign_environment(project), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    server, site = Scrapyd(python, tmp_path / "server"), serve(star(2))
    try:
        server.deploy(project)
        server.call("schedule", "DOWNLOAD_DELAY=0", spider="site", seeds=site.url, out="out")
        wait_until(server.idle)
    finally:
        server.stop()
    assert_complete(Output(server.root / "out"), site.pages)


def test_the_make_target_starts_a_server_for_the_manuals_nightly_job(tmp_path, wait_until):
    project, port = copy_project(tmp_path / "project"), free_port()
    env = foreign_environment(project) | {"SITEMILL_OUTPUT_ROOT": str(tmp_path / "corpora")}
    command = [sys.executable, "-m", "demo.scrapyd", str(port)]
    with subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE, text=True) as run:
        try:
            said = "".join(takewhile(lambda line: "curl" not in line, run.stdout))
            started = psutil.Process(run.pid).children()
            listening = [c.laddr for c in started[0].net_connections() if c.status == "LISTEN"]
            follow("nightly.md", tmp_path, {6800: port}, lambda: wait_until(Client(port).idle))
        finally:
            run.send_signal(signal.SIGINT)
            run.communicate()

    assert '"spiders": 3' in said
    assert listening == [("127.0.0.1", port)]
    assert ended(started)
