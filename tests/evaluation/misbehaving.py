"""An experiment that ends in every way there is, importable by a worker."""

import os
import signal
import sys
import time
from dataclasses import dataclass

from occamlab.evaluation.experiment import Experiment
from tests.tables import fold_of

BEHAVIOURS = {
    "fine": lambda: None,
    "endless": lambda: time.sleep(600),
    "raises": lambda: 1 / 0,
    "quits": lambda: sys.exit("enough"),
    "killed": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "interrupted": lambda: os.kill(os.getpid(), signal.SIGINT),
    "terminated": lambda: (os.kill(os.getpid(), signal.SIGTERM), time.sleep(60)),
    "exits": lambda: os._exit(3),
}


@dataclass(frozen=True)
class Misbehaving(Experiment):
    name = "misbehaving"

    def run(self, table, task):
        BEHAVIOURS[task.method.name]()
        yield fold_of([[1, 0], [0, 1]], parameters={"C": 1})
