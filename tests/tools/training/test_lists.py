import json

import pytest

from crawler.core.errors import SitemillError
from crawler.core.structure.groups.ranking import shipped_weights, weigh
from crawler.tools.training.lists import listings, train

NAMES = ["Brass bottle", "Marked cord", "Rubber stopper", "Cool box", "Bound notebook", "Lead weight", "Secchi disc"]


def cards(kind, names, detail):
    items = (f'<div class="{kind}"><h2><a href="/{name}">{name}</a></h2><p>{detail}</p></div>' for name in names)
    return f'<div class="{kind}s">{"".join(items)}</div>'


def labelled(folder, body, text):
    for name in ("pages", "sites"):
        (folder / name).mkdir()
        (folder / name / "page.html").write_text(body)
        row = {"file": "page.html", "url": f"https://{name}.example/", "type": "listing", "text": text}
        (folder / name / "gold.jsonl").write_text(json.dumps(row))
    return listings(folder)


@pytest.mark.parametrize("main", [NAMES[:3], NAMES[3:]])
def test_the_fit_ranks_first_the_list_that_the_gold_text_has(tmp_path, main):
    pages = labelled(tmp_path, cards("a", NAMES[:3], "£12.00") + cards("b", NAMES[3:], "New"), "\n".join(main))
    assert pages[0].matches == [float(main == NAMES[:3]), float(main == NAMES[3:])]
    weights = train(pages)
    first, second = (weigh(row, weights) for row in pages[0].rows)
    assert (first > second) == (main == NAMES[:3])
    assert weights.keys() == shipped_weights().keys()


def test_pages_with_no_choice_of_lists_are_refused(tmp_path):
    with pytest.raises(SitemillError, match="no listing has both"):
        train(labelled(tmp_path, cards("a", NAMES, "New"), "\n".join(NAMES)))
