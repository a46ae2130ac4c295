"""Tells a link that does something, such as signing out or filling a basket, from one that leads to a page."""

import re
from urllib.parse import unquote

from crawler.core.lexicon import lexicon

SIGNS_OUT = "it signs out"

_WORDS = {name: frozenset(words) for name, words in lexicon("urls").items()}
_VERB, _BASKET = ("|".join(sorted(_WORDS[name])) for name in ("basket_verbs", "baskets"))
_FILLS_BASKET = re.compile(rf"(?:ajax)?(?:{_VERB})(?:to|from|2|au)?(?:my)?(?:{_BASKET})|(?:{_BASKET})(?:{_VERB})")
_IS_BASKET = re.compile(rf"(?:my|product)?(?:{_BASKET})")
_BETWEEN_TERMS, _IN_TERM = re.compile(r"[/.:]"), re.compile(r"[\W_]")
# These also hold a search or a wiki's title, in which a verb alone is only a word.
_FREE_TEXT = ("q", "title")


def action_of(url: str, *, has_login: bool = False) -> str | None:
    """Say what asking for a URL would do, if anything.

    A manual may have a page called ``logout.html``. With a login at stake, even that is not tried.
    """
    path, names, values = _terms(url)
    commands = {term for name, terms in values.items() if name not in _FREE_TEXT for term in terms}
    asked = names.union(*values.values())
    is_prose = not _WORDS["prose_folders"].isdisjoint(path[:-1]) or path[-1] in ("htm", "html")
    if not _WORDS["sign_out"].isdisjoint(asked.union(path if has_login or not is_prose else ())):
        return SIGNS_OUT
    terms = names.union(commands, () if is_prose else path)
    has_both = not _WORDS["basket_verbs"].isdisjoint(terms) and any(map(_IS_BASKET.fullmatch, terms))
    if has_both or any(map(_FILLS_BASKET.fullmatch, terms)):
        return "it changes a basket or a list"
    return "it changes something" if commands & _WORDS["commands"] or names & _WORDS["action_parameters"] else None


def is_for_signing_in(url: str) -> bool:
    path, names, values = _terms(url)
    return not _WORDS["sign_in"].isdisjoint(names.union(path, *values.values()))


def _terms(url: str) -> tuple[list[str], set[str], dict[str, list[str]]]:
    """Give the terms of a URL's path, the names of its parameters, and the terms of those that say what to do."""

    def split(text: str) -> list[str]:
        return [_IN_TERM.sub("", term) for term in _BETWEEN_TERMS.split(unquote(text).lower())]

    location, _, query = url.partition("?")
    pairs = (pair.partition("=") for pair in re.split("[&;]", query))
    # "index.php?logout/" has its route in place of a name, and "logout=0" asks for nothing.
    values = {name: value for key, _, value in pairs for name in split(key) if value not in ("0", "false")}
    commands = {name: split(value) for name, value in values.items() if name in _WORDS["command_parameters"]}
    return split("".join(location.split("/", 3)[3:]).rstrip("/")), set(values), commands
