import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from occamlab.cli import main

SCORES = ["results/reduction/scores.csv", "results/gmdl/scores.csv"]
TINY = ["sources=[bundled]", "folds=2", "repeats=1", "reseeds=0", "subset_rows=60"]


class Lab:
    """A folder laid out as a user's would be."""

    def __init__(self, folder):
        self.folder, self.environment = folder, dict(os.environ)
        main(["init", str(folder)])

    def command(self, *config, options=(), targets=SCORES, cores=2):
        snakemake = Path(sys.executable).with_name("snakemake")
        return [snakemake, *targets, f"--cores={cores}", *options, "--config", *TINY, *config]

    def run(self, *config, succeeds=True, **how):
        done = subprocess.run(
            self.command(*config, **how),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    def pending(self, *config, options=(), **how):
        """The experiments that a run would start, as dataset/experiment/batch."""
        output = self.run(*config, options=["--dry-run", *options], **how)
        return sorted(re.findall(r"output: results/runs/(\S+)-\w+\.json", output))

    def append(self, path, text):
        with (self.folder / path).open("a") as file:
            file.write(text)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "lab")
