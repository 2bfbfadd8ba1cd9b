"""Which source a job depends on, found by reading imports and running none of them."""

import ast
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from occamlab.runtime.files import source_digest, source_files

INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


@cache
def code_digest(*modules: str) -> str:
    """Hash these modules, and what they import from occamlab or from the user's own files."""
    found, waiting = set(modules), list(modules)
    while waiting:
        new = _editable_imports(waiting.pop()) - found
        found |= new
        waiting += new
    return source_digest(*sorted(found))


@cache
def _editable_imports(module: str) -> set[str]:
    if not _is_editable(module):
        return set()
    names = (name for path in source_files(module) for name in _imports(path, module))
    return set(filter(_is_editable, names))


@cache
def _is_editable(module: str) -> bool:
    package = module.partition(".")[0]
    if package == "occamlab":
        return True
    paths = source_files(package, nested=False) or source_files(module)
    return bool(paths) and not any(paths[0].is_relative_to(folder) for folder in INSTALLED)


def _imports(path: Path, module: str) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes() if path.suffix == ".py" else "")
    except SyntaxError:
        return  # The job that imports this file reports the fault.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = _absolute(node, path, module)
            for alias in node.names:
                submodule = f"{origin}.{alias.name}"
                yield submodule if source_files(submodule) else origin


def _absolute(node: ast.ImportFrom, path: Path, module: str) -> str:
    if not node.level:
        return node.module or ""
    top, folders = module.partition(".")[0], path.parent.parts
    depth = folders[::-1].index(top) + 1 if top in folders else 0
    if node.level > depth:
        return module
    return resolve_name("." * node.level + (node.module or ""), ".".join(folders[-depth:]))
