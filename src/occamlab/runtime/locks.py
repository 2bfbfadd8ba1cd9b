"""A lock that ends with its process, so that a killed run leaves nothing to unlock."""

import fcntl
import os
from pathlib import Path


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
