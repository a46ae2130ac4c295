import pytest

from crawler.core.urls.routes import routed_address


@pytest.mark.parametrize(
    ("fragment", "route"),
    [
        ("#/guide", "#/guide"),
        ("#!/guide", "#!/guide"),
        ("#!guide", "#!guide"),
        ("#/guide#intro", "#/guide"),
        ("#/?page=2", "#/?page=2"),
        ("#/mühle", "#/m%C3%BChle"),
        *((fragment, "") for fragment in ("", "#", "#/", "#!", "#!/", "#intro", "#a/b")),
    ],
)
def test_only_a_route_stays(fragment, route):
    assert routed_address(f"https://example.org/app{fragment}").url == f"https://example.org/app{route}"


def test_spellings_of_one_route_are_one_page():
    keys = {routed_address(f"http://example.org/{route}").key for route in ("#/mühle", "#!/m%C3%BChle/", "#/mühle?")}
    assert len(keys) == 1
