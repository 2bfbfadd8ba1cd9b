"""Starts child processes from a server, whatever the length of ``TMPDIR``."""

import multiprocessing
import os
import tempfile
from multiprocessing.context import ForkServerContext
from multiprocessing.util import get_temp_dir
from threading import Lock

# A socket's path holds 103 bytes on macOS and 107 on Linux, and multiprocessing adds up to 32.
_LONGEST_FOLDER_BYTES = 103 - 32
_choosing_folder = Lock()


def forkserver() -> ForkServerContext:
    """The context, with its socket in ``/tmp`` if the path would be too long in ``TMPDIR``."""
    with _choosing_folder:
        usual = tempfile.gettempdir()
        if len(os.fsencode(usual)) > _LONGEST_FOLDER_BYTES:
            tempfile.tempdir = "/tmp"
            try:
                get_temp_dir()  # Made once, and remembered.
            finally:
                tempfile.tempdir = usual
    return multiprocessing.get_context("forkserver")
