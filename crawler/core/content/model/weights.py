"""The learned model, and its file: a NumPy archive of plain arrays, with no pickle."""

from dataclasses import dataclass, fields
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile

import numpy as np

from crawler.core.arrays import Floats
from crawler.core.content.model.features import LAST_AMOUNTS, TokenScores
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.network import Network, Pools, one_thread
from crawler.core.errors import SitemillError
from crawler.core.forest import Forest

#: Goes up whenever the features change.
FORMAT = 4
_OLDEST_FORMAT = 2
# What the names of each part's arrays start with.
_NETWORKS, _FORESTS = ("", "second_"), ("forest_", "shortcut_")


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The linear models: a weight for each slot that a token can be hashed to."""

    words: Floats
    names: Floats
    boxes: Floats

    def token_scores(self, groups: BlockGroups) -> TokenScores:
        page, names = groups.page, groups.names.score(self.names)
        own = names[page.box_labels[page.boxes]] + names[page.opener_labels]
        return TokenScores(
            groups.words.score(self.words)[: groups.count], own, groups.names.score(self.boxes)[page.box_labels]
        )


@dataclass(frozen=True, slots=True)
class Model:
    vocabulary: Vocabulary
    #: They differ only by the chance in their training, which their mean is largely free of.
    networks: tuple[Network, ...]
    #: The weights that turn the signs of a good extraction into its expected score.
    calibration: Floats
    #: Judges a block by their verdict and by its template. There is none if no training page had a sibling.
    forest: Forest | None = None
    #: Judges a block by its template alone. There is none if no training page had enough siblings of its layout.
    shortcut: Forest | None = None

    def alone(self, inputs: Floats, groups: BlockGroups) -> Floats:
        """Give the log odds that each block is content, by the page alone."""
        pools = Pools(groups)
        with one_thread():
            logits: Floats = np.mean([network.logits(inputs, pools) for network in self.networks], 0)
        return logits

    def save(self, path: Path) -> None:
        parts: list[tuple[str, Vocabulary | Network | Forest | None]] = [("", self.vocabulary)]
        parts += zip(_FORESTS, (self.forest, self.shortcut), strict=True)
        parts += zip(_NETWORKS, self.networks, strict=False)
        arrays = {prefix + f.name: getattr(part, f.name) for prefix, part in parts if part for f in fields(part)}
        with path.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, calibration=self.calibration, **arrays)


_Part = TypeVar("_Part", Vocabulary, Network, Forest)


@lru_cache(maxsize=8)
def load_model(path: Path | None = None) -> Model:
    """Load a model that ``sitemill train`` wrote, or else the shipped one."""
    source = path or resources.files(__package__).joinpath("model.npz")
    try:
        with source.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            if not _OLDEST_FORMAT <= arrays["format"] <= FORMAT:
                raise SitemillError(f"the model {source} is for another version of Sitemill: train it again")

            def part(kind: type[_Part], prefix: str = "") -> _Part:
                return kind(*(arrays[prefix + field.name] for field in fields(kind)))

            networks = tuple(part(Network, prefix) for prefix in _NETWORKS if not prefix or f"{prefix}entry" in arrays)
            # Before format 4 these inputs held the siblings' evidence, and were 0 for a page alone.
            for network in networks if arrays["format"] < 4 else ():
                network.entry[LAST_AMOUNTS] = 0
            forests = (part(Forest, prefix) if f"{prefix}values" in arrays else None for prefix in _FORESTS)
            return Model(part(Vocabulary), networks, arrays["calibration"], *forests)
    except OSError as error:
        raise SitemillError(f"cannot read the model {source}: {error.strerror}") from None
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise SitemillError(f"{source} is not a model that `sitemill train` wrote") from None
