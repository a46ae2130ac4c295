import gzip
import json
import os
from dataclasses import asdict
from importlib import import_module

import numpy as np
import pytest

import crawler
from crawler.core.content.model.network import Pools
from crawler.core.content.model.weights import load_model
from crawler.core.errors import SitemillError
from crawler.tools.training.corpus import Sample, read_corpus
from crawler.tools.training.examples import make_examples
from crawler.tools.training.omissions import left_out
from crawler.tools.training.practice.sites import practice_samples
from crawler.tools.training.thinning import only

if not os.environ.get("CI"):
    pytest.importorskip("torch")
descent, train = import_module("crawler.tools.training.descent"), import_module("crawler.tools.training.content").train

STORY = "The mill at number {0} ground its first flour in forty years on Saturday, before a large crowd."
CREDIT = "Picture {0} by the Valley Post"


def page(number):
    menu = "<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>"
    story, credit = STORY.format(number), CREDIT.format(number)
    return f"{menu}<main><h1>Mill {number}</h1><p>{story}</p></main><footer><p class=credit>{credit}</p></footer>"


@pytest.fixture
def folder(tmp_path):
    """Labels that the shipped model would never agree with: only the credits are content."""
    rows = [
        {"file": f"{n}.html.gz", "url": f"https://m{n // 2}.example/{n}", "text": CREDIT.format(n)} for n in range(24)
    ]
    for number, row in enumerate(rows):
        (tmp_path / row["file"]).write_bytes(gzip.compress(page(number).encode()))
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path


SHORT_TRAINING = """
from crawler.settings import *
from crawler.tools.training import descent, examples

descent._LEAST_STEPS = 60
examples.practice_samples = lambda make=examples.practice_samples: make()[:12]
examples.layout_samples = lambda make=examples.layout_samples: make()[:12]
"""


def test_the_command_learns_a_users_own_labels(scrapy, folder):
    (folder / "short.py").write_text(SHORT_TRAINING)
    scrapy.env["SCRAPY_SETTINGS_MODULE"] = "short"
    done = scrapy("train", folder, "--to", "own.npz")
    assert done.returncode == 0, done.stderr
    (folder / "own.toml").write_text('extends = "text"\n[content]\nmodel = "own.npz"')
    assert crawler.distill(page(99), profile="text")["text"] == STORY.format(99)
    assert crawler.distill(page(99), profile=folder / "own.toml")["text"] == CREDIT.format(99)
    assert crawler.distill(page(99), None, map(page, (7, 8)), folder / "own.toml")["text"] == CREDIT.format(99)


def test_training_twice_writes_the_same_bytes(folder, monkeypatch):
    monkeypatch.setattr(descent, "_LEAST_STEPS", 10)
    for name in ("a.npz", "b.npz"):
        train(make_examples(read_corpus([folder])), [], print).save(folder / name)
    assert (folder / "a.npz").read_bytes() == (folder / "b.npz").read_bytes()


def test_one_page_with_no_url_is_enough_to_train_on(folder, monkeypatch):
    monkeypatch.setattr(descent, "_LEAST_STEPS", 30)
    (folder / "gold.jsonl").write_text(json.dumps({"file": "0.html.gz", "text": CREDIT.format(0)}))
    model = train(make_examples(read_corpus([folder])), make_examples(practice_samples()[:6]), print)
    assert np.isfinite(model.calibration).all()
    assert np.isfinite(model.networks[0].entry).all()


def test_training_judges_pages_as_the_network_does():
    network, random = load_model().networks[0], np.random.default_rng(0)
    pools = [Pools(example.groups) for example in make_examples(practice_samples()[:30:10])]
    inputs = [random.normal(size=(len(one.say), len(network.entry))).astype(np.float32) / 4 for one in pools]
    weights = {name: descent.torch.from_numpy(array) for name, array in asdict(network).items()}
    together = descent.logits_of(weights, descent.torch.from_numpy(np.concatenate(inputs)), pools)
    assert together.numpy() == pytest.approx(np.concatenate(list(map(network.logits, inputs, pools))), abs=1e-2)


def example_of(html, text):
    return make_examples([Sample(html, None, "mill.example", text)])[0]


def test_a_thinned_page_is_read_as_if_it_had_been_written_so():
    cards = [f"<li class=card><img src=a><h2>Sack {n}</h2><p><b>Rye</b> flour</p></li>" for n in range(4)]
    whole, short = (
        example_of(f"<h1>Shop</h1><ul>{''.join(cards[:n])}</ul><p>Bye", "Sack 0").groups.page for n in (4, 2)
    )
    thinned = only(whole, np.isin(np.arange(10), [0, 1, 2, 3, 4, 9]))
    for name in ("texts", "twins", "boxes", "parents", "first", "end", "elements", "images", "headline"):
        assert np.array_equal(getattr(thinned, name), getattr(short, name)), name


def test_the_rest_of_a_list_that_the_gold_text_cuts_short_is_not_held_against_it():
    posts = [STORY.format(number) for number in range(12)]
    example = example_of(f"<main><p>{'<p>'.join(posts)}</main><footer>Imprint</footer>", " ".join(posts[:5]))
    assert np.flatnonzero(left_out(example.groups, example.labels)).tolist() == list(range(5, 12))
    assert np.flatnonzero(example.weights).tolist() == [0, 1, 2, 3, 4, 12]


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ('{"file": "0.html.gz", "text": "Rye"}\n{"file": ', "line 2: each line must be one JSON object"),
        ('{"text": "Rye"}', 'line 1: expected an object with a "file"'),
        ('{"file": "0.html.gz", "text": 7}', '"text" must be a string'),
        ('{"file": "0.html.gz"}', "no page in"),
        ('{"file": "lost.html", "text": "Rye"}', "cannot read .*lost.html"),
        ('{"file": "0.html.gz", "text": "Words from somewhere else"}', "no page has its gold text"),
    ],
)
def test_bad_labels_are_named(folder, gold, cause):
    (folder / "gold.jsonl").write_text(gold)
    with pytest.raises(SitemillError, match=cause):
        train(make_examples(read_corpus([folder])), [], print)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labels_are_read_as_windows_saves_them(folder, encoding):
    before = read_corpus([folder])
    (folder / "gold.jsonl").write_text((folder / "gold.jsonl").read_text() + "\n\n", encoding, newline="\r\n")
    assert read_corpus([folder]) == before
