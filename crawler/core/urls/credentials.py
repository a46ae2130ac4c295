"""Takes names and passwords out of URLs, before they are shown or stored."""

import re

# People paste a password with a slash or a space in it as it is. It shows by a colon that no port follows.
_LOGIN = r"(?:[^/\s:\[]*:(?!\d*(?:[/?#\s]|$))[^@\n]*@)?(?:[^/?#\s]*@)?"
_IN_TEXT, _IN_URL = re.compile(rf"(?<=://){_LOGIN}"), re.compile(rf"^(\s*[\w+.-]+://){_LOGIN}")


def without_credentials(text: str) -> str:
    """Clean each URL in a message."""
    return _IN_TEXT.sub("", text)


def anonymous(url: str) -> str:
    """Clean one URL, and leave its path and its query as they are."""
    return _IN_URL.sub(r"\1", url) if "@" in url else url
