"""Users' names as parts of a path, and the content of what is at one."""

import hashlib
import re
from pathlib import Path

LONGEST_NAME = 60


def file_name(name: str) -> str:
    """The name itself where any file system and shell take it; else a stand-in that is unique."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).lstrip("-")[:LONGEST_NAME]
    return name if plain == name else f"{plain}.{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def files_at(path: Path) -> list[Path]:
    """The file itself, or all the files in a folder; none if there is nothing."""
    path = path.expanduser()
    return [one for one in (path, *sorted(path.rglob("*"))) if one.is_file()]


def content_digest(path: Path) -> str:
    digest = hashlib.sha256()
    for file in files_at(path):
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
        digest.update(bytes(file.relative_to(path.expanduser())))
    return digest.hexdigest()[:16]
