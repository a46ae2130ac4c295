import re

from crawler.core.reasons import STATUSES
from tests.conftest import ROOT


def test_the_manual_and_the_table_have_the_same_reasons():
    table = (ROOT / "docs/crawling.md").read_text().partition("| Reason | Meaning |")[2].partition("\n\n")[0]
    listed = {name for row in table.splitlines()[2:] for name in re.findall(r"`(.+?)`", row.split("|")[1])}
    # Only the service knows a busy host.
    assert {re.sub(r"http-\d+", "http-NNN", reason) for reason in STATUSES} - {"host-busy"} == listed
