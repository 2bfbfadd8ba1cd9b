"""Folders of output that users may put files of their own in.

A hidden ledger lists what was written, so that a later run replaces exactly that.
"""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from occamlab.runtime.files import content_digest, files_at

LEDGER = ".occamlab.json"


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Give a scratch folder, whose files then take the place of those written last time.

    A file that is in the way, and is not as it was written, is kept under another name.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        yield scratch
        new = {
            file.relative_to(scratch).as_posix(): content_digest(file) for file in files_at(scratch)
        }
        withdraw(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / LEDGER).write_text(json.dumps(new, indent=0), encoding="utf-8")
        for path in new:
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists() or target.is_symlink():
                names = (target.with_stem(f"{target.stem}.kept-{number}") for number in count(1))
                target.rename(next(one for one in names if not one.exists()))
            shutil.copyfile(scratch / path, target)


def withdraw(folder: Path) -> None:
    """Remove what was written there and has not changed since, and the folders left empty."""
    ledger = json.loads((folder / LEDGER).read_bytes()) if (folder / LEDGER).exists() else {}
    files = [folder / LEDGER]
    for file in files_at(folder):
        digest = ledger.get(file.relative_to(folder).as_posix())
        if digest and digest == content_digest(file):
            files.append(file)
    for file in files:
        file.unlink(missing_ok=True)
    parents = {one for file in files for one in file.parents if one.is_relative_to(folder)}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            parent.rmdir()
