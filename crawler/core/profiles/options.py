"""Builds a pipeline from a profile's options."""

from pathlib import Path
from typing import TypeVar

from crawler.core.errors import ProfileError, SitemillError
from crawler.core.validation import Table, arguments_for

T = TypeVar("T")


def build(cls: type[T], name: str, options: Table, folders: list[Path]) -> T:
    """Call ``cls(**options)``, with the options checked against its constructor's annotations."""
    values = arguments_for(cls, options, name, folders)
    try:
        return cls(**values)
    except (TypeError, ValueError, SitemillError) as error:
        raise ProfileError(f"{name}: {error}") from None
