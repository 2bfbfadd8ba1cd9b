"""Files: safe names for them, digests of their content, and a job's log."""

import hashlib
import os
import re
import sys
from importlib.util import find_spec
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


def source_digest(*modules: str) -> str:
    """Hash the source of the named modules and packages, without running it."""
    digest = hashlib.sha256()
    for module in modules:
        for path in source_files(module):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def source_files(module: str, *, nested: bool = True) -> list[Path]:
    """A module's file, or a package's files; none if there is no such module."""
    top, *inner = module.split(".")
    spec = find_spec(top)  # A dotted name would import its parents.
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin)] if spec.has_location and spec.origin and not inner else []
    files: list[Path] = []
    for folder in spec.submodule_search_locations:
        place = Path(folder, *inner)
        if inner and place.with_suffix(".py").is_file():
            files.append(place.with_suffix(".py"))
        for pattern in ("*.py", "*.jinja"):
            files += place.rglob(pattern) if nested else place.glob(pattern)
    return sorted(files)


def log_to(path: str | Path, *, append: bool = False) -> None:
    """Send all further output there: errors, child processes' and compiled code's too."""
    with Path(path).open("a" if append else "w") as log:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(log.fileno(), stream.fileno())
