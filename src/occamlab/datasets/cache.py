"""Keeps downloads, such that a job killed at any moment leaves nothing that a later one trusts."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from occamlab.datasets.errors import SourceError

Content = TypeVar("Content")

_ABANDONED_AFTER_SECONDS = 24 * 3600


def read_kept(folder: Path, read: Callable[[Path], Content]) -> Content | None:
    """``read(folder)``, or None if the folder is absent. One that ``read`` refuses is deleted."""
    if folder.is_dir():
        with suppress(SourceError):
            return read(folder)
        shutil.rmtree(folder, ignore_errors=True)
    return None


def download_and_keep(
    folder: Path, download: Callable[[Path], None], read: Callable[[Path], Content]
) -> Content:
    """A download gets the folder's name in one step, and only once ``read`` has accepted it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"{folder.name}.partial-"
    for leftover in folder.parent.glob(f"{prefix}*"):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(leftover)
    with TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
        fresh = Path(scratch, folder.name)
        fresh.mkdir()
        download(fresh)
        content = read(fresh)
        with suppress(OSError):  # Another job got there first, with the same content.
            fresh.rename(folder)
    return content
