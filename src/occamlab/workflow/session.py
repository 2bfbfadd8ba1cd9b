"""A run's surroundings: the source that its jobs depend on, its lock and its line of progress."""

import ast
import fcntl
import logging
import os
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from tqdm import tqdm

from occamlab.runtime.files import source_digest, source_files
from occamlab.runtime.threads import seconds_between_updates

INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
_CHATTER = {"workflow_started", "resources_info", "run_info"}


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
            origin = _absolute(node, path, module) if node.level else node.module or ""
            for alias in node.names:
                submodule = f"{origin}.{alias.name}"
                yield submodule if source_files(submodule) else origin


def _absolute(node: ast.ImportFrom, path: Path, module: str) -> str:
    top, folders = module.partition(".")[0], path.parent.parts
    depth = folders[::-1].index(top) + 1 if top in folders else 0
    if node.level > depth:
        return module
    return resolve_name("." * node.level + (node.module or ""), ".".join(folders[-depth:]))


def lock_until_exit(folder: str | Path) -> bool:
    """Take the lock. False means that the file system has none to give."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    descriptor = os.open(Path(folder, ".lock"), os.O_CREAT | os.O_WRONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SystemExit(f"Another run is writing to {folder}. Wait, or set outdir.") from None
    except OSError:  # Lustre mounted without flock, NFS without its lock service, and others
        return False
    return True


class ProgressLine(logging.Filter):
    """A filter for log records that name an ``event``, and count jobs in ``done`` and ``total``.

    While ``is_running``, it lets only warnings and errors through.
    """

    def __init__(self) -> None:
        super().__init__()
        self.is_running = False
        self._bar: tqdm | None = None

    def filter(self, record: logging.LogRecord) -> bool:
        event, fields = str(getattr(record, "event", "")), vars(record)
        if event == "run_info" and "stats" in fields:
            self._bar = tqdm(
                desc="Jobs",
                total=fields["stats"]["total"],
                bar_format="{desc}: {n} of {total} done |{bar}| {elapsed}",
                mininterval=seconds_between_updates(30),
                miniters=1,
            )
        if self._bar and event == "progress":
            self._bar.update(fields["done"] - self._bar.n)
        if record.levelno < logging.WARNING:
            return not (self.is_running or event in _CHATTER)
        if self._bar and sys.stderr.isatty():
            self._bar.clear()
        elif self._bar:
            print(file=sys.stderr)
        return True

    def close(self) -> None:
        if self._bar:
            self._bar.close()
        self._bar, self.is_running = None, False
