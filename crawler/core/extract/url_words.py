"""The word lists about URLs."""

import tomllib
from importlib import resources

_lists = tomllib.loads(resources.files("crawler.core.extract.lexicon").joinpath("urls.toml").read_text("utf-8"))

IGNORED_PARAMETERS = frozenset(_lists["tracking"] + _lists["sessions"])
IGNORED_PREFIXES = tuple(_lists["tracking_prefixes"])
DOUBTFUL_PARAMETERS = frozenset(_lists["doubtful_sessions"])
NOT_PAGES = frozenset(_lists["not_pages"])
POOR_SIBLINGS = frozenset(_lists["poor_siblings"])
