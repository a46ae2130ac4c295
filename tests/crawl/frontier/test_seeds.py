import pytest

from crawler.core.errors import SitemillError
from crawler.crawl.frontier.seeds import read_seeds

BOTH = ["https://one.example/", "https://two.example/a,b?x=1"]


def urls(seeds):
    return [seed.address.url for seed in read_seeds(seeds)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "https://one.example/\nhttps://two.example/a,b?x=1\n",
        "# Mühlen\r\n\r\n  ONE.Example  # the first\r\n\t'https://two.example/a,b?x=1'\r\nhttps://one.example/#again",
        "“one.example”\r<HTTPS://TWO.EXAMPLE/a,b?x=1>\r",
        'Name,URL,Pages\r\n"Mill, old",one.example,3.5\r\n,,\r\nNew,"https://two.example/a,b?x=1",7\r\n',
        "sep=;\nName;Website\nOld;https://one.example\nNew;https://two.example/a,b?x=1",
        "Old\thttps://one.example\nNew\thttps://two.example/a,b?x=1",
        'Mills to crawl,,\nSite,,Limits\nName,URL,Pages\nOld,one.example,3\nNew,"two.example/a,b?x=1",4',
        "url\none.example\nhttps://two.example/a,b?x=1",
    ],
)
def test_a_file_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "seeds.txt").write_bytes(text.encode(encoding))
    assert urls(tmp_path / "seeds.txt") == BOTH


@pytest.mark.parametrize("text", [",".join(BOTH), "one.example, two.example/a,b?x=1,", " ".join(BOTH)])
def test_a_list_in_an_argument(text):
    assert urls(text) == BOTH


def test_a_bare_private_host_is_asked_over_http():
    assert urls("localhost:8000,127.0.0.1") == ["http://localhost:8000/", "http://127.0.0.1/"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("one.example\n\nnot a seed\n", "line 3: the seed 'not a seed' is not a URL or a domain"),
        (
            "name,url\nOld,one.example\nNew,ftp://me:secret@two.example",
            "line 3: the seed 'ftp://two.example' is not an",
        ),
        ("# nothing yet", "has no seeds"),
        ("Firma;Webseite\n", "has a header, but no seeds"),
        ("url\n", "has a header, but no seeds"),
        ("Name;Website\nOld;\n", "has a header, but no seeds"),
        ("PK\x03\x04\x14\0\0\0", "is not a text file"),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, cause):
    (tmp_path / "seeds.csv").write_text(text)
    with pytest.raises(SitemillError, match=cause):
        read_seeds(tmp_path / "seeds.csv")


@pytest.mark.parametrize("password", ["hun/ter", "hun ter", "12 hun ter", "hun?ter", "hun #ter", "hun,ter.com /"])
@pytest.mark.parametrize("scheme", ["https://", "ftp://", ""])
def test_no_part_of_a_password_is_shown(tmp_path, scheme, password):
    (tmp_path / "seeds.txt").write_text(seed := f"{scheme}ada:{password}@mill.example/")
    for seeds in seed, f"one.example {seed}", tmp_path / "seeds.txt":
        try:
            shown = str(urls(seeds))
        except SitemillError as error:
            shown = str(error).replace(str(tmp_path), "")
        assert "hun" not in shown and "ter" not in shown, shown
