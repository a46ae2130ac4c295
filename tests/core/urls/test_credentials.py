import pytest

import crawler
from crawler.core.urls.credentials import anonymous, without_credentials


@pytest.mark.parametrize("login", ["ada", "ada:hunter2", "ada:hun/ter", "ada:hun ter", "a@b.example:12", "ada:hun@ter"])
def test_a_login_is_in_no_record_and_no_message(login):
    url = f"https://{login}@mill.example/a/"
    record = crawler.distill("<link rel=canonical href=b><p>Rye", url).to_dict()
    assert record["url"] == "https://mill.example/a/" and "@" not in str(record)
    assert without_credentials(f"cannot read {url}: no") == "cannot read https://mill.example/a/: no"


@pytest.mark.parametrize("url", ["http://h:80/@ada", "http://[::1]/@ada", "http://h?to=a@b", "http://h/?u=ftp://a@b"])
def test_any_other_at_sign_stays(url):
    assert anonymous(url) == url
