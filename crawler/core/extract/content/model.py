"""The learned model, and its file: a NumPy archive of plain arrays, with no pickle."""

from dataclasses import dataclass, fields
from functools import lru_cache
from importlib import resources
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from crawler.core.errors import SitemillError
from crawler.core.extract.content.arrays import Floats, sigmoid
from crawler.core.extract.content.features import Evidence, TokenScores, describe
from crawler.core.extract.content.groups import BlockGroups
from crawler.core.extract.content.network import Network, Pools

#: Goes up whenever the features change, since a model is of no use with any but its own.
FORMAT = 2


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
    network: Network
    #: The weights that turn the signs of a good extraction into its expected score.
    calibration: Floats

    def judge(self, groups: BlockGroups, evidence: Evidence | None) -> Floats:
        """Give the chance that each block is content."""
        inputs, pools = describe(groups, self.vocabulary.token_scores(groups), evidence), Pools(groups)
        return sigmoid(self.network.logits(inputs, pools))

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self.vocabulary, field.name) for field in fields(Vocabulary)}
        arrays |= {field.name: getattr(self.network, field.name) for field in fields(Network)}
        with path.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, calibration=self.calibration, **arrays)


@lru_cache(maxsize=8)
def load_model(path: Path | None = None) -> Model:
    """Load a model that ``scrapy train`` wrote, or else the shipped one."""
    source = path or resources.files(__package__).joinpath("model.npz")
    try:
        with source.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            if arrays["format"] != FORMAT:
                raise SitemillError(f"the model {source} is for another version of Sitemill: train it again")
            vocabulary = Vocabulary(*(arrays[field.name] for field in fields(Vocabulary)))
            network = Network(*(arrays[field.name] for field in fields(Network)))
            return Model(vocabulary, network, arrays["calibration"])
    except OSError as error:
        raise SitemillError(f"cannot read the model {source}: {error.strerror}") from None
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise SitemillError(f"{source} is not a model that `scrapy train` wrote") from None
