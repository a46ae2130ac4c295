"""Reads the name of a site's owner from its host."""

from collections import Counter
from collections.abc import Iterable

from crawler.core.declared.site_name import letters
from crawler.core.lexicon.vocabulary import cue_words

#: With fewer letters, a name says nothing of whose it is.
DISTINCT = 3


def owner_names(hosts: Iterable[str]) -> tuple[str, ...]:
    """Reduce hosts to the names that their owners chose: "www.tern-air.co.uk" to "ternair"."""
    names = (letters(max(host.removeprefix("www.").split(".")[:-1] or [""], key=len)) for host in hosts)
    usable = (n for n in names if len(n) >= DISTINCT and not n.isdecimal() and n not in cue_words("free_mail"))
    return tuple(name for name, _ in Counter(usable).most_common(2))
