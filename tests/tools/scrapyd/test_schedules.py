import json
import shlex
import subprocess
from collections import Counter

import pytest

from crawler.core.errors import SitemillError
from crawler.core.profiles.profile import load_profile
from crawler.crawl.frontier.scope import Patterns
from crawler.crawl.spiders.site import SiteSpider
from crawler.tools.scrapyd.cron import cron_line, read_when
from crawler.tools.scrapyd.orders import order_for
from crawler.tools.scrapyd.schedule import read_jobs
from crawler.tools.scrapyd.shards import server_for, shards_of

JOB = '[jobs.news]\nseeds = "example.org"\n'
TWO = '[servers]\nnorth = "north.example:6800"\nsouth = "https://south.example/scrapyd"\n'


@pytest.fixture
def shards(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "jobs.toml").write_text(text, encoding)
        return [shard for job in read_jobs(tmp_path / "jobs.toml") for shard in shards_of(job)]

    return read


def spider_of(shard):
    return SiteSpider(**{name: value for name, value in order_for(shard) if name not in ("spider", "jobid", "setting")})


def test_sites_are_shared_evenly_and_a_new_server_takes_only_its_share():
    sites = [f"site{number}.example" for number in range(4000)]
    before, after = ({site: server_for(site, names) for site in sites} for names in ("abc", "dcba"))

    assert all(900 < share < 1100 for share in Counter(after.values()).values())
    assert {after[site] for site in sites if before[site] != after[site]} == {"d"}


def test_the_hash_never_changes():
    assert "".join(server_for(f"site{number}.example", "abc") for number in range(16)) == "aacabacaabbacbaa"


def test_a_sites_seeds_stay_together(shards):
    seeds = [f"{form}site{n}.example" for n in range(20) for form in ("", "http://www.", "blog.", "a.b.")]
    found = shards(f'{TWO}[jobs.news]\nscope = "domain"\nseeds = {json.dumps(seeds)}')

    domains = [{seed.address.host.split(".")[-2] for seed in shard.seeds} for shard in found]
    assert len(domains[0]) + len(domains[1]) == len(domains[0] | domains[1]) == 20
    assert [shard.server.url for shard in found] == ["http://north.example:6800/", "https://south.example/scrapyd/"]


def test_a_long_list_of_seeds_arrives_whole(shards, tmp_path):
    (tmp_path / "seeds.txt").write_text("".join(f"site-{n}.example/{'x' * 80}\n" for n in range(3000)))
    (shard,) = shards('[jobs.news]\nseeds = "seeds.txt"')

    assert max(len(value) for _, value in order_for(shard)) < 128 * 1024
    assert spider_of(shard).seeds == list(shard.seeds)
    assert len(shard.seeds) == 3000


def test_patterns_keep_their_commas(shards):
    (shard,) = shards(JOB + "exclude = ['/a,b/', '/x{2,3}/', '*.pdf']\r\n", "utf-8-sig")
    patterns = Patterns.read(None, dict(order_for(shard))["exclude"])
    assert [patterns.excludes(url) for url in ("/a,b/", "/a", "/xxx/", "/x/", "/y.pdf")] == [1, 0, 1, 0, 1]


def test_a_profile_travels_with_the_job_unless_it_needs_the_files_beside_it(shards, tmp_path):
    (tmp_path / "towns.txt").write_text("Otley")
    (tmp_path / "own.toml").write_text('extends = "full"\n[sites."example.org".content]\ndrop = [".ad"]')
    (tmp_path / "towns.toml").write_text('extends = "own.toml"\n[entities.words]\ntown = "towns.txt"')
    own, towns = (dict(order_for(*shards(f'{JOB}profile = "{name}.toml"')))["profile"] for name in ("own", "towns"))

    assert str(tmp_path) not in own
    assert load_profile(own).describe() == load_profile(tmp_path / "own.toml").describe()
    assert towns == str(tmp_path / "towns.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it has no jobs"),
        ("[job.news]", "unknown key 'job'; did you mean 'jobs'"),
        ("[jobs.news", "not valid TOML"),
        ("[[jobs]]\nname = 'news'", "jobs must be tables with names"),
        ("[jobs.news]\nwhen = '@daily'", "job news: seeds is missing"),
        ("[jobs.'../news']\nseeds = 'example.org'", "the name '../news'"),
        ("[jobs.news]\nseeds = 'seeds.txt'", "job news: there is no seed file"),
        ("[jobs.news]\nseeds = 'https://me:secret@example.org'", "has credentials"),
        (JOB + "when = '61 2 * * *'", "'61' for the minute"),
        (JOB + "when = 'nightly'", "five fields"),
        (JOB + "servers = ['east']", "unknown server 'east'"),
        (JOB + "profile = 'ful'", "did you mean 'full'"),
        (JOB + "max_page = 5", "job news: unknown key 'max_page'; did you mean 'max_pages'"),
        ("servers = 'http://me:secret@north.example'\n" + JOB, "servers must be tables with names"),
        (JOB + "max_pages = 'many'", "max_pages must be a whole number"),
        (JOB + "settings = {SITEMILL_WORKER = 1}", "did you mean 'SITEMILL_WORKERS'"),
        ("[servers]\nnorth = 'http://me:secret@north.example'\n" + JOB, "must hold no credentials"),
        ("[servers.north]\nurl = 'north.example'\npassword = 'secret'\n" + JOB, "password_env"),
        ("[servers]\nnorth = 'file:///srv'\n" + JOB, "not an http or https URL"),
    ],
)
def test_a_fault_is_named_before_anything_is_sent(shards, text, cause):
    with pytest.raises(SitemillError, match=cause) as error:
        order_for(*shards(text))
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Daily", "@daily"),
        (" 05  2 * * MON-FRI", "05 2 * * mon-fri"),
        ("*/15 1,13 1-7/2 jan 7", "*/15 1,13 1-7/2 jan 7"),
        ("50-10/10 12,22-1 30-1 nov-feb fri-mon", "50,0,10 12,22,23,0,1 30,31,1 11,12,1,2 5,6,0,1"),
        ("0 0 * * sat-sun", "0 0 * * 6,0"),
    ],
)
def test_times(text, when):
    assert read_when(text) == when


def test_a_percent_sign_does_not_end_the_command():
    assert cron_line("@daily", ["sitemill", "/my 100%/jobs.toml"]) == r"@daily sitemill '/my 100\%/jobs.toml'"


def test_a_crontab_line_runs_from_any_folder(scrapy, serve, tmp_path_factory):
    not_scrapyd = serve({"*": "<h1>Welcome</h1>"})
    (scrapy.folder / "my jobs.toml").write_text(
        f'[servers]\nnorth = "{not_scrapyd.url}"\n{JOB}when = "30 2 * * *"\n[jobs.by-hand]\nseeds = "example.com"'
    )
    (line,) = scrapy("crontab", "my jobs.toml").stdout.splitlines()
    assert line.startswith("30 2 * * * ")

    command = shlex.split(line)[5:]
    done = subprocess.run(command, cwd=tmp_path_factory.mktemp("home"), env={}, capture_output=True, text=True)
    assert (done.returncode, not_scrapyd.paths) == (1, ["/listjobs.json?project=sitemill"])
    assert f"news on north: {not_scrapyd.url}/ does not answer as scrapyd does" in done.stderr
