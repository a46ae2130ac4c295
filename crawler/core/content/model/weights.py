"""The learned model, and its file: a NumPy archive of plain arrays, with no pickle."""

from dataclasses import dataclass, fields
from functools import lru_cache
from importlib import resources
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from crawler.core.arrays import Floats, sigmoid
from crawler.core.content.model.features import Evidence, TokenScores, describe
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.network import Network, Pools
from crawler.core.content.model.review import second_look
from crawler.core.content.model.site import SiteEvidence
from crawler.core.errors import SitemillError

#: Goes up whenever the features change. Format 2 has one network and no review, and is still read.
FORMAT = 3
_OLDEST_FORMAT = 2
# What the names of each network's arrays start with.
_NETWORKS, _REVIEW = ("", "second_"), "review_"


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
    #: Corrects their verdicts by what the site says.
    review: Network | None = None

    def judge(self, groups: BlockGroups, site: SiteEvidence | None) -> Floats:
        """Give the chance that each block is content."""
        logits = self.first_look(groups, pools := Pools(groups), site.layout if site else None)
        return sigmoid(second_look(groups, pools, logits, site, self.review))

    def first_look(self, groups: BlockGroups, pools: Pools, evidence: Evidence | None = None) -> Floats:
        inputs = describe(groups, self.vocabulary.token_scores(groups), evidence)
        logits: Floats = np.mean([network.logits(inputs, pools) for network in self.networks], 0)
        return logits

    def save(self, path: Path) -> None:
        parts: list[tuple[str, Vocabulary | Network | None]] = [("", self.vocabulary), (_REVIEW, self.review)]
        parts += zip(_NETWORKS, self.networks, strict=False)
        arrays = {prefix + f.name: getattr(part, f.name) for prefix, part in parts if part for f in fields(part)}
        with path.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, calibration=self.calibration, **arrays)


@lru_cache(maxsize=8)
def load_model(path: Path | None = None) -> Model:
    """Load a model that ``sitemill train`` wrote, or else the shipped one."""
    source = path or resources.files(__package__).joinpath("model.npz")
    try:
        with source.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            if not _OLDEST_FORMAT <= arrays["format"] <= FORMAT:
                raise SitemillError(f"the model {source} is for another version of Sitemill: train it again")
            vocabulary = Vocabulary(*(arrays[field.name] for field in fields(Vocabulary)))
            found = {
                prefix: Network(*(arrays[prefix + field.name] for field in fields(Network)))
                for prefix in (*_NETWORKS, _REVIEW)
                if not prefix or f"{prefix}entry" in arrays
            }
            review = found.pop(_REVIEW, None)
            return Model(vocabulary, tuple(found.values()), arrays["calibration"], review)
    except OSError as error:
        raise SitemillError(f"cannot read the model {source}: {error.strerror}") from None
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise SitemillError(f"{source} is not a model that `sitemill train` wrote") from None
