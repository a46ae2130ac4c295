import gzip
import json
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.web import page, prose


@pytest.fixture
def changes(tmp_path):
    """Runs the command in a repository with one commit, whose working tree then leaves out ``.late``."""
    repository = tmp_path / "repository"
    for name in "crawler", "pipelines_config", "bench":
        shutil.copytree(ROOT / name, repository / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "requirements.txt", ".gitignore":
        shutil.copy(ROOT / name, repository)
    git = ["git", "-C", repository, "-c", "user.name=Miller", "-c", "user.email=miller@example.org"]
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]:
        subprocess.run([*git, *step], check=True, capture_output=True)
    with (repository / "pipelines_config" / "text.toml").open("a") as profile:
        profile.write('\n[content]\ndrop = [".late"]\n')

    def run(*arguments):
        command = [sys.executable, "-m", "bench.changes", "--profile", "text", "--cache", tmp_path / "cache"]
        return subprocess.run([*command, *arguments], cwd=repository, capture_output=True, text=True)

    return run


def story(name, late, *links):
    more = f'</p><p class="late">{prose(name + "late", late)}' if late else ""
    return page(name, *links, text=prose(name) + more).encode()


STORIES = {"a.html": story("a", 0, "b.html", "c.html"), "b.html": story("b", 1), "c.html": story("c", 3)}


def listed(done):
    return [line.split()[0] for line in done.stdout.splitlines() if "  text -" in line]


def test_pages_that_changed_are_listed_with_the_largest_change_first(changes, tmp_path):
    (data := tmp_path / "pages").mkdir()
    for name, html in STORIES.items():
        (data / f"{name}.gz").write_bytes(gzip.compress(html))
    (data / "gold.jsonl").write_text("\n".join(json.dumps({"file": f"{name}.gz"}) for name in STORIES))

    done = changes(data, "HEAD")
    assert (done.returncode, listed(done)) == (1, ["c.html.gz", "b.html.gz"]), done.stderr
    assert f"  - text: {prose('blate', 1)}\n" in done.stdout
    assert "2 of 3 records differ; text 2" in done.stdout
    assert listed(changes(data, "HEAD", "--every", "2")) == ["c.html.gz"]
    same = changes(data, "HEAD", "HEAD")
    assert (same.returncode, same.stdout) == (0, "0 of 3 records differ\n")
    for wrong in ["no-such-commit"], ["HEAD", "--profile", "no-such-profile"], ["HEAD", "--only", "no-such-page"]:
        assert changes(data, *wrong).returncode == 2


def test_two_crawls_of_a_site_differ_only_in_what_changed(changes, tmp_path):
    (site := tmp_path / "sites" / "gazette").mkdir(parents=True)
    for name, content in (STORIES | {"site.json": b'{"start": "a.html"}'}).items():
        (site / name).write_bytes(content)
    done = changes(site.parent, "HEAD")
    assert (done.returncode, listed(done)) == (1, ["gazette/c.html", "gazette/b.html"]), done.stderr
