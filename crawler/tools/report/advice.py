"""Spells out the commands that the report's pages tell their reader to run."""

import shlex
from pathlib import Path


def commands(out: Path) -> dict[str, str]:
    """None names a new folder, since a report is read long after it was written, and more than once."""
    folder, offered = (_quoted(f"{out.resolve()}{end}") for end in ("", "-offers.toml"))
    return {
        "folder": folder,
        "inspect": f"sitemill report {folder} --page",
        "profile": offered,
        "apply": f"sitemill mend {folder} --with {offered}",
        "teach": f"sitemill mend {folder} --examples",
    }


def _quoted(path: str) -> str:
    return shlex.quote(path).encode(errors="replace").decode()
