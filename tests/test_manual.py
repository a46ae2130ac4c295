"""The tutorial and the task pages do what they show.

``nightly.md`` is followed where the tests have a scrapyd, and ``mending.md`` where they have a browser.
"""

import pytest

from tests.manual import WALKS, follow, matches


@pytest.mark.parametrize("name", [name for name in WALKS if name not in ("nightly.md", "mending.md")])
def test_a_reader_sees_what_the_page_shows(name, tmp_path):
    follow(name, tmp_path)


def test_only_what_varies_may_differ():
    assert matches("Finished after 9 s: 7 records …", "Finished after 0 s: 7 records written")
    assert not matches("Finished after 9 s: 7 records …", "Finished after 9 s: 8 records written")
    assert not matches("", "a warning that the page does not show")
