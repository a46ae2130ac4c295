"""Sitemill installed outside the checkout."""

import subprocess
import zipfile

import pytest

import crawler
from tests.deployment.conftest import bare_python, copy_project, foreign_environment
from tests.web import Output, prose, rows, star

pytestmark = pytest.mark.xdist_group("package")

OFFLINE = "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check"

SPIDER = """
import scrapy

class Stories(scrapy.Spider):
    name = "stories"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"own": response.css("h1::text").get()}
        yield from response.follow_all(css="a")
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, env=foreign_environment(folder), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def from_wheel(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    python = bare_python(folder / "venv")
    run(folder, python, "-m", "pip", "wheel", *OFFLINE, project)
    run(folder, python, "-m", "pip", "install", *OFFLINE, *folder.glob("*.whl"))
    return python


def test_the_wheel_has_all_of_the_package_and_nothing_else(project, from_wheel):
    with zipfile.ZipFile(*from_wheel.parents[2].glob("*.whl")) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
        assert {"LICENSE", "NOTICE"} <= {name.rpartition(".dist-info/licenses/")[2] for name in wheel.namelist()}
        (metadata,) = (wheel.read(name).decode() for name in wheel.namelist() if name.endswith("/METADATA"))
        assert "\nLicense-Expression: Apache-2.0\n" in metadata
    files = [path for name in ("crawler", "pipelines_config") for path in (project / name).rglob("*") if path.is_file()]
    assert shipped == {path.relative_to(project).as_posix() for path in files}
    assert {"crawler/py.typed", "crawler/core/lexicon/data/NOTICE.txt"} <= shipped


def test_the_command_runs_from_any_folder(from_wheel, serve, tmp_path):
    sitemill, site = from_wheel.with_name("sitemill"), serve(star(2))
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = another_project.settings")

    assert run(tmp_path, sitemill, "--version") == f"sitemill {crawler.__version__}\n"
    assert "distill" in run(tmp_path, sitemill, "--help")
    run(tmp_path, sitemill, "crawl", "site", "-a", f"seeds={site.url}", "-s", "DOWNLOAD_DELAY=0")
    assert Output(tmp_path / "output").by_path["/p1"]["text"] == prose("/p1")


def test_one_line_adds_sitemill_to_another_project(from_wheel, serve, tmp_path):
    site = serve(star(3))
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = settings")
    (tmp_path / "stories.py").write_text(SPIDER)
    (tmp_path / "settings.py").write_text(
        'SPIDER_MODULES = ["stories"]\nTELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\n'
        'ADDONS = {"crawler.addon.Addon": 100}'
    )
    run(tmp_path, from_wheel, "-m", "scrapy", "crawl", "stories", "-a", f"url={site.url}/", "-o", "items.jsonl")

    result, items = Output(tmp_path / "output"), rows(tmp_path, "items.jsonl")
    assert {path: record["text"] for path, record in result.by_path.items()} == {p: prose(p) for p in site.pages}
    assert all(record["template"]["siblings"] for record in result.records)
    assert {"own": "Story /p2"} in items


def test_it_installs_from_a_git_url(tmp_path):
    project, python = copy_project(tmp_path / "project"), bare_python(tmp_path / "venv")
    run(project, "git", "init", "--quiet")
    run(project, "git", "add", ".")
    run(project, "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-qm", "Add all")
    run(tmp_path, python, "-m", "pip", "install", *OFFLINE, f"git+{project.as_uri()}")

    (tmp_path / "page.html").write_text(star(1)["/p0"])
    assert run(tmp_path, python.with_name("sitemill"), "distill", "page.html") == prose("/p0") + "\n"
