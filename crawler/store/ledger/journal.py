"""Chooses how SQLite keeps its journal. Its write-ahead log needs shared memory, which ends at a machine's edge."""

import re
from contextlib import suppress
from pathlib import Path

_MOUNTS = Path("/proc/self/mounts")
# FUSE is how sshfs and object stores are mounted, and the last three are the folders that a virtual machine shares.
_NETWORK = re.compile(
    r"nfs\d?|cifs|smb\w*|afs|ceph|glusterfs|lustre|gpfs|beegfs|gfs2|ocfs2|fuse(\..*)?|9p|vboxsf|virtiofs"
)
_ESCAPE = re.compile(r"\\([0-7]{3})")


def journal_pragmas(folder: Path) -> str:
    if _NETWORK.fullmatch(_file_system(folder.resolve())):
        return "PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL"
    return "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"


def _file_system(folder: Path) -> str:
    """Give the type of the file system, where the system tells, as Linux does."""
    types = {}
    with suppress(OSError, ValueError):
        for line in _MOUNTS.read_text(errors="surrogateescape").splitlines():
            _, place, kind, *_ = line.split(" ")
            types[Path(_ESCAPE.sub(lambda code: chr(int(code[1], 8)), place))] = kind
    return next((types[place] for place in (folder, *folder.parents) if place in types), "")
