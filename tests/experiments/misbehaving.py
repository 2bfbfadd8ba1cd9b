"""Cells that end in every way there is, importable by a child process."""

import os
import signal
import time

from occamlab.experiments.records import Part

PARTS = [Part([[1, 0], [0, 1]], 0.5, parameters={"C": 1})]
BEHAVIOURS = {
    "fine": lambda: PARTS,
    "endless": lambda: time.sleep(600),
    "raises": lambda: 1 / 0,
    "killed": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "interrupted": lambda: os.kill(os.getpid(), signal.SIGINT),
    "terminated": lambda: os.kill(os.getpid(), signal.SIGTERM),
    "exits": lambda: os._exit(3),
}


def prepare():
    return lambda cell: BEHAVIOURS[cell.method]()
