"""Keeps downloads, such that a job killed at any moment leaves nothing that a later one trusts."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from occamlab.datasets.errors import SourceError

Content = TypeVar("Content")


def read_through_cache(
    folder: Path, download: Callable[[Path], None], read: Callable[[Path], Content]
) -> Content:
    """``read(folder)``, after a download if the folder is absent or ``read`` refuses it.

    A download gets the folder's name in one step, and only once ``read`` has accepted it.
    """
    if folder.is_dir():
        with suppress(SourceError):
            return read(folder)
        shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f"{folder.name}.partial-", dir=folder.parent) as scratch:
        fresh = Path(scratch, folder.name)
        fresh.mkdir()
        download(fresh)
        content = read(fresh)
        with suppress(OSError):  # Another job got there first, with the same content.
            fresh.rename(folder)
    return content
