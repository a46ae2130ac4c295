import random
from urllib.parse import quote, unquote

import pytest

from crawler.core.errors import SitemillError
from crawler.tools.migration.paths import NewPaths
from crawler.tools.migration.target import Target
from tests.tools.migration.legacy import migrate, old_page, snapshot, write
from tests.web import Reply, prose, redirect


def test_a_dry_run_lists_the_pages_and_changes_nothing(extracted, tmp_path, capsys):
    before = snapshot(extracted)
    migrate(extracted / "out", tmp_path / "new", "--dry-run")
    assert "what%3F.html -> what_.html" in capsys.readouterr().out
    assert not (tmp_path / "new").exists()
    assert snapshot(extracted) == before


@pytest.mark.parametrize("to", ["old", "old/new", "out", "."])
def test_the_sources_are_refused_even_by_force(extracted, to):
    with pytest.raises(SitemillError, match="overlaps"):
        migrate(extracted / "out", extracted / to, "--force")


def run(tmp_path, files, *, force=False):
    target = Target(tmp_path / "new", tmp_path / "out", None, force=force, dry_run=False)
    for path, text in files.items():
        target.write(path, text)
    target.finish()
    return {name: data for name, data in snapshot(tmp_path / "new").items() if not name.startswith("_")}


def test_a_migration_replaces_an_earlier_one_even_if_that_was_killed(tmp_path):
    Target(tmp_path / "new", tmp_path / "out", None, force=False, dry_run=False).write("a/b.html", "old")
    assert run(tmp_path, {"a/b.md": "1", "c/d.md": "2"}) == {"a/b.md": b"1", "c/d.md": b"2"}
    assert run(tmp_path, {"a/b.md": "3"}) == {"a/b.md": b"3"}


@pytest.mark.parametrize("name", ["notes.txt", "a.html"])
def test_a_folder_with_other_or_changed_files_is_refused_unless_forced(tmp_path, name):
    run(tmp_path, {"a.html": "1"})
    write(tmp_path / "new", {name: "mine"})
    with pytest.raises(SitemillError, match=f"such as {name}.*--force"):
        run(tmp_path, {"b.html": "2"})
    assert run(tmp_path, {"b.html": "2"}, force=True) == {"b.html": b"2", name: b"mine"}


def test_links_in_the_folder_are_not_written_through(tmp_path):
    write(tmp_path, {"else/a.html": "theirs", "new/x": ""})
    (tmp_path / "new/a.html").symlink_to(tmp_path / "else/a.html")
    (tmp_path / "new/sub").symlink_to(tmp_path / "else")
    with pytest.raises(SitemillError, match="outside"):
        run(tmp_path, {"a.html": "ours", "sub/a.html": "ours"}, force=True)
    assert snapshot(tmp_path / "else") == {"a.html": b"theirs"}


def test_any_url_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    pick = random.Random(1)
    odd = ["..", ".", "../..", "\\", "\0", "é" * 300, "con", ".htaccess", "x.php", "_migration", " ", "C:"]
    pieces = ["a", "A", "a.html", "a.htm", "a.md", "", "%ff", *(quote(name, "") for name in odd)]
    keys = sorted(
        {"h/" + "/".join(pick.choices(pieces, k=pick.randint(1, 3))) + pick.choice(["", "?q=/.."]) for _ in range(500)}
    )
    places = NewPaths(with_host=False)
    places.add_pages(keys[::2])
    for key in keys[1::2]:
        places.add_asset(key, "image/png")
    assert len({path.lower() for path in places.paths.values()}) == len(keys)
    assert not any(name[0] == "." for path in places.paths.values() for name in path.split("/"))
    assert not any(path.endswith(".php") or path.startswith("_migration/") for path in places.paths.values())
    run(tmp_path, {path: key for key, path in places.paths.items()})
    assert all((tmp_path / "new" / path).read_text() == key for key, path in places.paths.items())


def test_a_crawl_is_migrated_with_its_assets_and_a_redirect_map(serve, crawl, tmp_path):
    paths = [
        "/about",
        "/view.php?id=1",
        "/view.php?id=2",
        "/docs/",
        "/docs/index.html",
        "/moved.html",
        "/..%2F..%2Fout.html",
    ]
    links = "".join(f'<p>{prose(path, 1)} <a href="{path}">See</a></p>' for path in paths)
    pages = {path: old_page(path) for path in paths} | {
        "/": old_page("home", f'{links}<img src="thumb.php?id=7"><img src="/absent.png">'),
        "/docs/index.html": old_page("/docs/"),
        "/moved.html": redirect("/docs/"),
        "/thumb.php?id=7": Reply(b"picture", type="image/png"),
    }
    site = serve(pages)
    crawl(site, assets="true")
    new = migrate(tmp_path / "out", tmp_path / "new")
    targets = new.page("index.html").css("main a::attr(href)").getall()
    expected = [path.replace("moved.html", "docs/").removesuffix("index.html") for path in paths]
    assert [new.page(unquote(path)).css("h1::text").get() for path in targets] == [f"Story {path}" for path in expected]
    picture, absent = new.page("index.html").css("img::attr(src)").getall()
    assert (new.source(picture), absent) == ("picture", f"{site.url.rstrip('/')}/absent.png")
    assert dict(line.split() for line in new.source("_migration/redirects.txt").splitlines()) == {
        "/about": "/about.html",
        "/view.php?id=1": "/view-php-id-1.html",
        "/view.php?id=2": "/view-php-id-2.html",
        "/moved.html": "/docs/index.html",
        "/thumb.php?id=7": "/thumb-php-id-7.png",
        "/..%2F..%2Fout.html": "/_._.._out.html",
    }
