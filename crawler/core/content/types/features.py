"""Describes a page by the tokens that it has in each of several fields, and by the shape of its text."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np

from crawler.core.arrays import Floats, Ints, Mask
from crawler.core.content.model.groups import PLACE, BlockGroups
from crawler.core.content.model.table import hints_of
from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.schema import type_names
from crawler.core.dom.document import Document
from crawler.core.text.tokens import CURRENCY, DIGIT, SLOTS, tokenize

#: What the page says of its kind, its folders, its schema.org types, its title, its class names, and its words: all,
#: those around the headline, those of short labels, and those of headings.
FIELDS = _HINTS, _FOLDERS, _SCHEMA, _TITLE, _NAMES, _WORDS, _TOP, _LABELS, _HEADINGS = range(9)

# So many blocks before and after the headline are the top of the page.
_BEFORE, _AFTER = 3, 25
_LABEL, _PROSE = 30, 120
_MAX_ITEMS, _TITLE_SAMPLE = 40, 160
_NUMBER = re.compile(r"\d{3}")
_SECTION = re.compile(r"\w{1,2}\.\d{1,2}\b")
_YEAR = re.compile(r"/(?:19|20)\d\d/")


@dataclass(frozen=True, slots=True)
class TypeFeatures:
    #: Each token once for each field that has it, as ``field * SLOTS + slot``, in rising order.
    tokens: Ints
    #: ``None`` for a page with no text.
    shape: Floats | None


def type_features(document: Document, url: str | None, groups: BlockGroups | None) -> TypeFeatures:
    try:
        parts = urlsplit(url or "")
        subdomain, path = (parts.hostname or "").split(".")[:-2][:1], parts.path
    except ValueError:
        subdomain, path = [], ""
    declared = {name.lower() for item in json_ld(document).items[:_MAX_ITEMS] for name in type_names(item)}
    folders = " ".join([*subdomain, path.rstrip("/").rpartition("/")[0]])
    head = tokenize([hints_of(document, url), folders, " ".join(declared), document.title[:_TITLE_SAMPLE]])
    keys: list[Ints] = [head.slots + head.owners * SLOTS]
    keys += [slots + field * SLOTS for field, slots in enumerate(_body(groups) if groups else (), _NAMES)]
    tokens = np.sort(np.concatenate(keys).astype(np.int32))
    return TypeFeatures(tokens[np.diff(tokens, prepend=-1) > 0], _shape(path, groups) if groups else None)


def _body(groups: BlockGroups) -> list[Ints]:
    page, words = groups.page, groups.words
    end = words.owners.searchsorted(groups.count)
    slots, owners, top = words.slots[:end], words.owners[:end], max(page.headline, 0)
    return [
        groups.names.slots,
        slots,
        slots[slice(*owners.searchsorted([top - _BEFORE, top + _AFTER]))],
        slots[((page.lengths < _LABEL) & (page.linked == 0))[owners]],
        slots[page.headings[owners]],
    ]


def _shape(path: str, groups: BlockGroups) -> Floats:
    page, size, links = groups.page, groups.size, groups.link_share
    is_prose, is_linked = (size > _PROSE) & (links < 0.3), links > 0.5
    is_priced, is_numeric = groups.characters[CURRENCY] > 0, groups.characters[DIGIT] > 0.15
    repeats = groups.ends[PLACE] - groups.starts[PLACE]
    top = slice(max(page.headline, 0), max(page.headline, 0) + _AFTER)
    is_code = np.array([label.startswith("pre ") for label in page.labels])[page.box_labels[page.boxes]]
    is_section = np.zeros(groups.count, np.bool_)
    is_section[[at for at in np.flatnonzero(page.headings).tolist() if _SECTION.match(page.texts[at])]] = True
    kinds = np.array(
        [
            is_prose,
            is_linked & (size > _LABEL),
            is_priced & (size < _LABEL),
            is_numeric & (size < _PROSE),
            page.headings & is_linked,
            page.headings & ~is_linked,
            is_section,
            page.replies,
            is_code,
            page.twins != groups.positions,
        ]
    )
    slug = path.rstrip("/").rpartition("/")[2]
    counts = [
        *kinds.sum(1),
        *kinds[:, top].sum(1),
        *(kinds * repeats).max(1),
        groups.count,
        groups.total / _PROSE,
        size @ is_prose / _PROSE,
        page.images[0],
        size[page.headline] * (page.headline >= 0),
        path.rstrip("/").count("/"),
        slug.count("-"),
    ]
    shares = [
        size @ is_prose / groups.total,
        size @ links / groups.total,
        size[top] @ is_prose[top] / size[top].sum(),
        size[top] @ links[top] / size[top].sum(),
        *_entries(groups, page.headings & is_linked, is_prose),
        page.is_article,
        bool(_NUMBER.search(slug)),
        bool(_YEAR.search(path)),
    ]
    return np.concatenate([np.log1p(np.array(counts, float)), shares])


def _entries(groups: BlockGroups, is_title: Mask, is_prose: Mask) -> list[float]:
    """Give the share of the text, and of the prose, that stands under linked headings of one kind."""
    titles = np.flatnonzero(is_title)
    places = groups.starts[PLACE, titles]
    titles = titles[places == np.bincount(places, minlength=1).argmax()]
    if len(titles) < 2:
        return [0, 0, 0]
    run = slice(titles[0], titles[-1] + (titles[-1] - titles[0]) // (len(titles) - 1))
    prose = groups.size * is_prose
    return [groups.size[run].sum() / groups.total, prose[run].sum() / (prose.sum() + 1), groups.page.headline in titles]
