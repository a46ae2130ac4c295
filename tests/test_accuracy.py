"""Guards against a change that breaks extraction. The model knows these pages, so the scores are no figures."""

import pytest

import crawler
from bench.gold import mean_word_f1, shingle_f1, snippet_f1
from crawler.tools.training.corpus import read_corpus


def extract(sample, *siblings):
    return sample, crawler.distill(sample.html(), sample.url, [other.html() for other in siblings], "text")["text"]


@pytest.mark.parametrize(
    ("name", "step", "score", "floor"),
    [("pages", 20, mean_word_f1, 0.92), ("news", 3, shingle_f1, 0.975), ("snippets", 12, snippet_f1, 0.925)],
)
def test_single_pages(data, name, step, score, floor):
    assert score([extract(sample) for sample in read_corpus([data / name])[::step]]) >= floor


def test_pages_of_sites_with_siblings(data):
    sites = [read_corpus([folder]) for folder in sorted((data / "sites").iterdir())]
    assert mean_word_f1(extract(sample, *site[2::25]) for site in sites for sample in site[1::25]) >= 0.97
