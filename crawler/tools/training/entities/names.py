"""Trains the model for names.

The set gives each page's names but not their places, so every occurrence of a name is taken to be one.
"""

import gzip
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson
import pycrfsuite

from crawler.core.dom.visible_text import visible_text
from crawler.core.errors import SitemillError
from crawler.core.lexicon.name_words import word
from crawler.core.page import Page
from crawler.core.structure.entities.custom import key_of
from crawler.core.structure.entities.emails import find_emails
from crawler.core.structure.entities.finder import owners_of
from crawler.core.structure.entities.names.crf import LABELS, Rows
from crawler.core.structure.entities.names.features import COLUMNS, describe
from crawler.core.structure.entities.names.phrases import TOKEN, capitalised, find_phrases
from crawler.tools.training.entities.pages import Row, host_of, labelled_pages
from crawler.tools.training.entities.sentences import written_pages

TYPES = {"PER": "person", "ORG": "org", "CITY": "city"}
SETTINGS = {"c1": 0.05, "c2": 1.0, "max_iterations": 120}
# A value that fewer hosts have teaches the model about those hosts. It also keeps people's names out of the model.
FEWEST_HOSTS = 3
# A page with hundreds of like names would otherwise be most of what the model learns.
_MOST_REPEATS = 2
_SCALE = 1000


class LabelledPhrase(NamedTuple):
    host: str
    rows: Rows
    labels: list[str]


def examples(pages: Iterable[tuple[Row, Page]]) -> Iterator[LabelledPhrase]:
    seen = Counter[tuple[str, str]]()
    for row, page in pages:
        host = host_of(row)
        # A street or a state that is labelled as such is known not to be a name of ours.
        names = {key_of(entity["text"]): TYPES.get(entity["type"]) for entity in row["entities"]}
        names |= {_without_degrees(e["text"]): "person" for e in row["entities"] if e["type"] == "PER"}
        names |= {key_of(e["text"]): "city" for e in row["entities"] if e["type"] == "CITY"}
        visible = visible_text(page.document)
        for _, phrase in find_phrases(visible, capitalised(visible), owners_of(page.url, find_emails(visible.text))):
            seen[host, phrase.text] += 1
            if seen[host, phrase.text] <= _MOST_REPEATS:
                yield LabelledPhrase(host, describe(phrase), _labels(TOKEN.findall(phrase.text), names))


def train(found: Sequence[LabelledPhrase], path: Path, without: Collection[str] = ()) -> None:
    """Write a model that reads all columns but those in ``without``."""
    hosts = defaultdict[tuple[str, str], set[str]](set)
    for example in found:
        for row in example.rows:
            for feature in zip(COLUMNS, row, strict=True):
                hosts[feature].add(example.host)
    names = {
        f: f"{f[0]}={f[1].encode().hex()}" for f, h in hosts.items() if len(h) >= FEWEST_HOSTS and f[0] not in without
    }
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for example in found:
        features = [[names[f] for f in zip(COLUMNS, row, strict=True) if f in names] for row in example.rows]
        trainer.append(features, example.labels)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger = pycrfsuite.Tagger()
        tagger.open(f"{folder}/model")
        learned = tagger.info()
    weights = defaultdict[str, dict[str, list[int]]](dict)
    for (name, label), weight in sorted(learned.state_features.items()):
        column, _, value = name.partition("=")
        scores = weights[column].setdefault(bytes.fromhex(value).decode(), [0] * len(LABELS))
        scores[LABELS.index(label)] = round(_SCALE * weight)
    transitions = [[round(_SCALE * learned.transitions.get((a, b), 0)) for b in LABELS] for a in LABELS]
    path.write_bytes(gzip.compress(orjson.dumps({"weights": weights, "transitions": transitions}), mtime=0))


def _without_degrees(name: str) -> tuple[str, ...]:
    return key_of(name.partition(",")[0])


def _labels(tokens: list[str], names: dict[tuple[str, ...], str | None]) -> list[str]:
    keys, labels = [key_of(token) for token in tokens], list[str]()
    while (first := len(labels)) < len(tokens):
        for end in range(len(tokens), first, -1):
            key = sum(keys[first:end], ())
            key = key[:-1] if key not in names and key[-1:] == ("s",) else key
            if key in names and word(tokens[end - 1]).shape != "lower":
                kind = names[key]
                labels += [f"{'I' if i else 'B'}-{kind}" if kind else "O" for i in range(end - first)]
                break
        else:
            labels.append("O")
    return labels


def train_on(folders: Iterable[Path], path: Path) -> None:
    """Learn from the labelled pages in the folders, and from written ones."""
    found = [example for folder in folders for example in examples(labelled_pages(folder, _check_entities))]
    if not any(label != "O" for example in found for label in example.labels):
        raise SitemillError(f"no page has a labelled name in its text; the types are {', '.join(TYPES)}")
    train([*found, *examples(written_pages())], path)


def _check_entities(row: Row) -> None:
    if not isinstance(entities := row.get("entities"), list) or not all(
        isinstance(entity, dict) and isinstance(entity.get("type"), str) and isinstance(entity.get("text"), str)
        for entity in entities
    ):
        raise ValueError('"entities" must be a list of {"type", "text"}')
