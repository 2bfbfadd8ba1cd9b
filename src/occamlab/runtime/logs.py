"""A job's log."""

import os
import sys
from pathlib import Path


def log_to(path: str | Path, *, append: bool = False) -> None:
    """Send all further output there: errors, child processes' and compiled code's too."""
    with Path(path).open("a" if append else "w") as log:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(log.fileno(), stream.fileno())
