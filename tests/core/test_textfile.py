import pytest

from crawler import SitemillError
from crawler.core.textfile import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "a.de\n", "Zürich", "Mülheim\n", "São Paulo\nÉvry", "“Œuvre” – €5", '<meta charset="koi8-r">é{{ content }}'],
)
def test_a_short_file(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_is_at_the_end_of_a_long_file(tmp_path, encoding):
    (tmp_path / "file").write_text("one.example\n" * 30_000 + "müller.example", encoding)
    assert read_text(tmp_path / "file").endswith("\nmüller.example")


def test_joined_files_and_old_line_ends(tmp_path):
    (tmp_path / "file").write_bytes("a\r\n\ufeffb\rc\x1a".encode())
    assert read_text(tmp_path / "file") == "a\nb\nc"


@pytest.mark.parametrize("data", [b"PK\x03\x04\x14\0\0\0", b"\xff\xfea\0b"])
def test_what_is_not_text_is_refused(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(SitemillError, match="is not a text file"):
        read_text(tmp_path / "file")
