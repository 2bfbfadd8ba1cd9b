"""Digests of source code, so that an edit invalidates whatever was built from it."""

import hashlib
from importlib.util import find_spec
from pathlib import Path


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
