"""Says in a few words what kind of page a record is of, for the list's filters and the inspector's heading."""

from collections.abc import Mapping
from sys import intern
from typing import Any

from crawler.core.documents.conversion import is_document

_USES = ("ai_train", "ai_input", "search")


def form_of(record: Mapping[str, Any]) -> str:
    return "document" if is_document(record) else "rendered" if record.get("origin") else "as sent"


def rights_of(record: Mapping[str, Any]) -> tuple[str, ...]:
    """Give nothing if the profile has no such step."""
    if not isinstance(rights := record.get("rights"), dict):
        return ()
    uses = (use for use in _USES if rights.get(use) is not None)
    said = [f"{use.replace('_', '-')} {'allowed' if rights[use] else 'refused'}" for use in uses]
    said += [f"licence {rights['licence']}"] if rights.get("licence") else []
    return tuple(map(intern, said or ["nothing said"]))


def posts_of(record: Mapping[str, Any]) -> int | None:
    return len(posts) if isinstance(posts := record.get("posts"), list) else None
