"""The workflow under a stand-in Slurm, and on the file systems that clusters have."""

import csv
import os
import sys

import pytest

pytestmark = pytest.mark.slow

SLURM = [
    "--workflow-profile=profiles/slurm",
    "--slurm-no-account",
    "--slurm-init-seconds-before-status-checks=1",
    "--seconds-between-status-checks=1",
    "--max-jobs-per-timespan=1000/1s",
]
GMDL_SCORES = ["results/gmdl/scores.csv"]
ONE_JOB = ("datasets=[iris]", "protocols=[corrected]", "methods=[SGD]")
SHORT_JOBS = ("datasets=[iris,wine,wdbc,fertility]", "methods=[SGD,SVM]")

# Notes the minutes that a job asks for. Runs it at once, unless the queue is closed.
SBATCH = """
import argparse, os, subprocess, sys
parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("-t")
parser.add_argument("--wrap")
job, _ = parser.parse_known_args()
with open("requests", "a") as requests:
    print(job.t, file=requests)
if os.path.exists("closed"):
    sys.exit("The queue is closed.")
environment = os.environ | {"SLURM_JOB_ID": str(os.getpid())}
failed = subprocess.call(job.wrap, shell=True, env=environment, stdout=sys.stderr)
with open("states", "a") as states:
    print(os.getpid(), "FAILED" if failed else "COMPLETED", sep="|", file=states)
print(os.getpid())
"""
SHELL_COMMANDS = {
    "srun": 'while [ "${1#-}" != "$1" ]; do shift; done; exec "$@"',
    "sacct": "cat states 2> /dev/null; true",
    "sinfo": "echo 'main*'",
    "scontrol": "true",
    "scancel": "true",
}


@pytest.fixture
def cluster(lab, tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    programs = {name: f"#!/bin/sh\n{body}\n" for name, body in SHELL_COMMANDS.items()}
    for name, program in (programs | {"sbatch": f"#!{sys.executable}{SBATCH}"}).items():
        (folder / name).write_text(program)
        (folder / name).chmod(0o755)
    lab.environment["PATH"] = f"{folder}{os.pathsep}{lab.environment['PATH']}"
    return lab


def requested_minutes(lab, *config, options=(), cores=4):
    (lab.folder / "closed").touch()
    lab.run(*config, options=[*SLURM, *options], targets=GMDL_SCORES, cores=cores, succeeds=False)
    return [int(minutes) for minutes in (lab.folder / "requests").read_text().split()]


def statuses(lab):
    with (lab.folder / GMDL_SCORES[0]).open() as file:
        return {row["status"] for row in csv.DictReader(file)}


def test_no_job_asks_for_more_than_the_limit(cluster):
    choice = ("datasets=[susy,iris]", "protocols=[corrected]", "methods=[SGD,SVM]")
    assert sorted(requested_minutes(cluster, *choice, "max_job_minutes=1440")) == [10, 1440, 1440]


def test_no_group_passes_the_limit_even_if_its_jobs_must_take_turns(cluster):
    minutes = requested_minutes(cluster, *SHORT_JOBS, "max_job_minutes=25", cores=1)
    assert max(minutes) <= 25


def test_a_group_asks_for_one_run_time_and_not_their_sum(cluster):
    options = ["--set-resources", "experiment:runtime=1440"]
    assert set(requested_minutes(cluster, *SHORT_JOBS, options=options)) == {1440}


def test_submitted_jobs_run_to_their_scores(cluster):
    cluster.run(*ONE_JOB, "max_job_minutes=60", options=SLURM, targets=GMDL_SCORES, cores=4)
    assert (cluster.folder / "states").read_text().count("COMPLETED") == 1
    assert statuses(cluster) == {"ok"}


def test_a_run_needs_neither_flock_nor_a_short_tmpdir(lab, tmp_path):
    long_folder = tmp_path / ("t" * 110)
    long_folder.mkdir()
    (tmp_path / "sitecustomize.py").write_text(
        "import errno, fcntl\n"
        "def flock(*_): raise OSError(errno.ENOSYS, 'Function not implemented')\n"
        "fcntl.flock = fcntl.lockf = flock\n"
    )
    lab.environment |= {"TMPDIR": str(long_folder), "PYTHONPATH": str(tmp_path)}
    assert "cannot be locked" in lab.run(*ONE_JOB, targets=GMDL_SCORES)
    assert statuses(lab) == {"ok"}
