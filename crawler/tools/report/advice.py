"""Spells out the commands that the report's pages tell their reader to run."""

import shlex
from itertools import count
from pathlib import Path


def commands(out: Path) -> dict[str, str]:
    """The new folder lies beside ``out``, under the first name that is free."""
    out = out.resolve()
    names = (f"{out}-mended" + (f"-{number}" if number > 1 else "") for number in count(1))
    free = next(name for name in names if not Path(name).exists())
    old, new, offered, taught = map(_quoted, (str(out), free, f"{free}.toml", f"{out}-taught.toml"))

    def applying(profile: str) -> str:
        crawl = f"sitemill crawl warc -a path={old} -a profile={profile} -a out={new}"
        return f"{crawl}\nsitemill report {new} --against {old}"

    return {
        "folder": old,
        "inspect": f"sitemill report {old} --page",
        "profile": offered,
        "apply": applying(offered),
        "teach": f"sitemill teach {old} --examples examples.jsonl --to {taught}\n{applying(taught)}",
    }


def _quoted(path: str) -> str:
    return shlex.quote(path).encode(errors="replace").decode()
