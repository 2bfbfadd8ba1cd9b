"""Digests of source code, so that an edit invalidates whatever was built from it."""

import hashlib
from importlib.util import find_spec
from pathlib import Path


def source_digest(*modules: str) -> str:
    """Hash the source of the named modules and packages, without running it."""
    digest = hashlib.sha256()
    for module in modules:
        for path in _source_files(module):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _source_files(module: str) -> list[Path]:
    spec = find_spec(module)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {module!r}", name=module)
    if spec.submodule_search_locations is None:
        return [Path(spec.origin)] if spec.has_location and spec.origin else []
    return sorted(
        path
        for folder in spec.submodule_search_locations
        for pattern in ("*.py", "*.jinja")
        for path in Path(folder).rglob(pattern)
    )
