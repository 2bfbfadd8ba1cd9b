import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.workflow.conftest import SCORES
from tests.workflow.scores import assert_same_scores, read_scores

pytestmark = pytest.mark.slow

CHOICE = ("datasets=[wine]", "protocols=[published,corrected]", "methods=[IB3,DROP3,GMDL,SGD]")


def test_a_change_reruns_what_depends_on_it_and_nothing_else(lab):
    lab.run(*CHOICE)
    assert "Nothing to be done" in lab.run(*CHOICE, "mirror=elsewhere")

    changed = "protocol_settings: {corrected: {gmdl_min_weight: 0.5}}"
    (lab.folder / "changed.yaml").write_text(changed)
    pending = lab.pending(*CHOICE, options=["--configfile", "changed.yaml"])
    assert pending == ["wine/incremental/GMDL"]

    shutil.copytree(ROOT / "src", lab.folder / "src")
    lab.environment["PYTHONPATH"] = str(lab.folder / "src")
    lab.append("src/occamlab/evaluation/metrics.py", "# edited\n")
    assert lab.pending(*CHOICE) == []
    lab.append("src/occamlab/reduction/__init__.py", "# edited\n")
    assert lab.pending(*CHOICE) == ["wine/reduction/reducers"] * 2
    lab.append("src/occamlab/gmdl/density.py", "# edited\n")
    assert {job.rpartition("/")[2] for job in lab.pending(*CHOICE)} == {"reducers", "GMDL"}


def test_a_killed_run_on_two_cores_resumes_to_the_scores_of_a_run_on_one(lab):
    killed = subprocess.Popen(
        lab.command(*CHOICE), cwd=lab.folder, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while not any(lab.folder.glob("results/runs/*/*/*.json")):
        assert killed.poll() is None
        time.sleep(0.01)
    os.killpg(killed.pid, signal.SIGSTOP)
    try:
        assert "Another run is writing" in lab.run(*CHOICE, succeeds=False)
    finally:
        os.killpg(killed.pid, signal.SIGKILL)
        killed.wait()
    lab.run(*CHOICE)

    lab.environment["PYTHONHASHSEED"] = "1"
    targets = [f"alone/results/{study}/scores.csv" for study in ("reduction", "gmdl")]
    lab.run(*CHOICE, "outdir=alone", targets=targets, cores=1)
    assert assert_same_scores(lab.folder, lab.folder / "alone") == 2 * (12 + 13)


def test_a_narrower_rerun_loses_no_record_and_no_file_and_leaves_nothing_stale(lab):
    wide = ("datasets=[iris,wine]", "protocols=[corrected]", "distances=[hvdm]")
    output = lab.run(*wide, "methods=[IB2,DROP3,GNB]", targets=[])
    assert len(output.splitlines()) < 20
    assert "results/runs" not in output
    mine = [lab.folder / "figures/reduction/mine.png", lab.folder / "results/gmdl/tables/mine.md"]
    for path in mine:
        path.write_text("mine")

    lab.run(*wide, "methods=[DROP3]", targets=[])
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert set(read_scores(lab.folder, "reduction").method) == {"DROP3"}
    stale = [*lab.folder.glob("*/gmdl/**/*.*"), *lab.folder.glob("*/reduction/**/*ranks*")]
    assert stale == mine[1:]
    page = (lab.folder / "results/report.html").read_text().partition("Provenance</h2>")[0]
    assert "IB2" not in re.sub("<img.*?>", "", page)  # An image's base64 can spell anything.

    assert lab.pending(*wide, "methods=[IB2,DROP3,GNB]", targets=[]) == []
    lab.run(*wide, "methods=[IB2,DROP3,GNB]")
    assert set(read_scores(lab.folder, "gmdl").method) == {"GNB"}
    assert not (lab.folder / "results/report.html").exists()


def test_a_study_that_is_the_target_runs_a_dataset_of_the_other(lab):
    choice = ("datasets=[wdbc]", "protocols=[noisy]", "methods=[ENN,GNB]")
    lab.run(*choice, targets=["reduction"], options=["--until", "scores"])
    assert set(read_scores(lab.folder, "reduction").dataset) == {"wdbc"}
    assert lab.pending("datasets=[wdbc]", targets=["reduction"]) == [
        "wdbc/reduction/own-MDLReducer",
        *["wdbc/reduction/reducers"] * 3,
    ]


def test_sigterm_to_snakemake_alone_stops_a_long_cell(lab):
    slow = "import os, time\nclass Slow:\n    def fit(self, X, y):\n"
    slow += "        print(os.getpid(), file=open('started', 'w'))\n        time.sleep(600)\n"
    (lab.folder / "slow.py").write_text(slow)
    choice = (
        "datasets=[iris]",
        "methods=[Slow]",
        "own_methods={offline: {Slow: {class: slow.Slow}}}",
    )
    command = lab.command(*choice, "protocols=[corrected]", targets=SCORES[1:])
    with subprocess.Popen(command, cwd=lab.folder, stderr=subprocess.DEVNULL) as run:
        started = lab.folder / "started"
        while not (started.exists() and started.read_text()):
            assert run.poll() is None
            time.sleep(0.05)
        run.terminate()
        assert run.wait(60) != 0
    assert not Path("/proc", started.read_text().strip()).exists()
    assert not any(lab.folder.glob("results/runs/iris/*/*.json"))
