"""The kinds of model besides content, whose training is in ``tests/tools/training``."""

import gzip
import json

import numpy as np
import pytest

import crawler
from crawler.core.content.types.model import TYPES, TypeModel
from crawler.core.forest import Forest
from crawler.tools.training import authors
from crawler.tools.training.corpus import Sample
from crawler.tools.training.types import described


def write_set(folder, pages):
    """``pages`` has each page's HTML and its labels. Each is of a host of its own."""
    folder.mkdir(parents=True)
    rows = []
    for number, (html, labels) in enumerate(pages):
        (folder / f"{number}.html").write_text(html)
        rows.append({"file": f"{number}.html", "url": f"https://{folder.name}{number}.example/"} | labels)
    (folder / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))


def test_names_are_learned_from_a_users_labels(scrapy):
    def page(name):
        return f"<p>The barge was moored off {name} Quoll until the morning.</p>"

    names = [f"{start}{end}" for start in ("Zar", "Vex", "Quil", "Brom") for end in ("ith", "und", "ova", "eck", "ax")]
    labelled = [(page(name), {"entities": [{"type": "CITY", "text": f"{name} Quoll"}]}) for name in names]
    write_set(scrapy.folder / "labels", labelled)
    done = scrapy("train", "labels", "--kind", "names", "--to", "own.json.gz")
    assert done.returncode == 0, done.stderr
    (own := scrapy.folder / "own.toml").write_text('extends = "full"\n[entities]\nmodel = "own.json.gz"')

    def cities(profile):
        return [e["text"] for e in crawler.distill(page("Drovik"), profile=profile)["entities"] if e["type"] == "city"]

    assert (cities("full"), cities(own)) == ([], ["Drovik Quoll"])


def test_types_and_vocabularies_are_rebuilt_from_the_sets(scrapy):
    def page(name):
        return f"<div class={name}><p>We saw a snorkelling {name} near Zarith today.</div>"

    for name, animal in {"pages": "heron", "news": "otter", "products": "vole", "snippets": "otter"}.items():
        write_set(scrapy.folder / "data" / name, [(page(animal), {"type": "forum"})] * 5)
    for kind, to in ("types", "types.npz"), ("vocabularies", "."):
        done = scrapy("train", "data", "--kind", kind, "--to", to)
        assert done.returncode == 0, done.stderr

    model = TypeModel(**np.load(scrapy.folder / "types.npz"))
    unseen = described(Sample(page(animal), "https://new.example/", "", None) for animal in ("heron", "otter", "vole"))
    assert [TYPES[model.scores(one.features).argmax()] for one in unseen] == ["forum", "article", "product"]
    tables = {path.name: gzip.decompress(path.read_bytes()).decode().split("\n") for path in scrapy.folder.glob("*.gz")}
    assert len(tables) == 6
    assert ("snorkelling\t1" in tables["words.tsv.gz"], "zarith\t1" in tables["words.tsv.gz"]) == (True, False)
    assert "märz\t3" in tables["months.tsv.gz"]


@pytest.mark.parametrize(
    ("kind", "labels", "to", "cause"),
    [
        ("names", {"text": "Rye"}, "own", 'line 1: "entities" must be a list'),
        ("names", {"entities": [{"type": "person", "text": "Ann Ash"}]}, "own", "the types are PER, ORG, CITY"),
        ("types", {}, "own", "cannot read labels/pages/gold.jsonl"),
        ("vocabularies", {}, ".", "cannot read labels/pages/gold.jsonl"),
        ("vocabularies", {}, "own", "must name a folder"),
    ],
)
def test_wrong_input_is_named_and_nothing_is_written(scrapy, kind, labels, to, cause):
    write_set(scrapy.folder / "labels", [("<p>We met Ann Ash there.", labels)])
    done = scrapy("train", "labels", "--kind", kind, "--to", to)
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert [path.name for path in scrapy.folder.iterdir()] == ["labels"]


def test_the_choice_of_authors_is_rebuilt_from_the_sets(tmp_path):
    prose = "<p>The barge was moored off the point until the morning, when the tide had turned at last.</p>" * 5
    html = f"<article><h1>The barge</h1><p>Peter Holm</p>{prose}<p>Marta Quillon</p></article>"
    for name in "pages", "snippets":
        write_set(tmp_path / name, [(html, {"author": "Marta Quillon"})] * 12)
    authors.save(authors.train(examples := authors.authored_pages(tmp_path)), tmp_path / "authors.npz")

    forest = Forest(**np.load(tmp_path / "authors.npz"))
    assert list(forest.scores(examples[0].features) > 0) == examples[0].is_right == [False, True]
