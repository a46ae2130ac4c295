"""The word lists about URLs."""

from crawler.core.lexicon import lexicon

_lists = lexicon("urls")

IGNORED_PARAMETERS = frozenset(_lists["tracking"] + _lists["sessions"])
IGNORED_PREFIXES = tuple(_lists["tracking_prefixes"])
DOUBTFUL_PARAMETERS = frozenset(_lists["doubtful_sessions"])
NOT_PAGES = frozenset(_lists["not_pages"])
POOR_SIBLINGS = frozenset(_lists["poor_siblings"])
