import pytest

from crawler.store.records.writer import marked, to_line

RYE = "https://example.org/rye"


@pytest.mark.parametrize("original", [None, RYE, 'https://example.org/"\u2028'])
@pytest.mark.parametrize(
    "rest",
    [
        {"duplicate_of": None, "warnings": []},
        {"duplicate_of": "https://example.org/oats", "warnings": ["soft-404", "truncated"]},
        {"duplicate_of": 'a"b', "warnings": ['c"]}']},
        {"duplicate_of": None, "own": {"a": 1, "duplicate_of": None, "warnings": []}},
    ],
)
def test_marking_a_line_changes_only_its_original(rest, original):
    record = {"text": 'Rye,"duplicate_of":null\x85', **rest}
    assert marked(to_line(record), original) == to_line(record | {"duplicate_of": original})


def test_a_line_has_no_sign_that_readers_take_for_its_end():
    assert to_line({"text": "\x85\u2028é\u2029"}) == '{"text":"\\u0085\\u2028é\\u2029"}\n'.encode()
