"""Is this an error page or a bot check that was sent as if it were content?"""

import re

from crawler.core.dom.document import Document
from crawler.core.extract.lexicon import lexicon

# An article about error pages has the same headline, but more to say.
_MAX_LENGTH = 800
_SEPARATOR = re.compile(r" [-–—|·:»]+ |[|:!.…。]")
_APOLOGY = r"(?:(?:oops|whoops|sorry|error)\W+)*"

_PHRASES = {
    warning: re.compile(f"{_APOLOGY}(?:{'|'.join(phrases)})") for warning, phrases in lexicon("error_pages").items()
}


def error_page_warning(document: Document, title: str | None, text: str) -> str | None:
    """Give ``soft-404`` or ``block-page``, from the title, the headline and the first line of a short text."""
    if len(text) > _MAX_LENGTH:
        return None
    lines = (document.title, title or "", text.partition("\n")[0])
    parts = {part.strip(" ?") for line in lines for part in _SEPARATOR.split(line[:_MAX_LENGTH].lower())}
    return next((warning for warning, phrases in _PHRASES.items() if any(map(phrases.fullmatch, parts))), None)
