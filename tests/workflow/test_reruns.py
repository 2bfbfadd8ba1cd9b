import os
import shutil
import signal
import subprocess
import time

from tests.conftest import ROOT
from tests.workflow.scores import assert_same_scores

CHOICE = ("datasets=[wine]", "protocols=[published,corrected]", "methods=[IB3,DROP3,GMDL,SGD]")


def test_a_change_reruns_what_depends_on_it_and_nothing_else(lab):
    lab.run(*CHOICE)
    assert "Nothing to be done" in lab.run(*CHOICE, "mirror=elsewhere")

    changed = "protocol_settings: {corrected: {gmdl_min_weight: 0.5}}"
    (lab.folder / "changed.yaml").write_text(changed)
    pending = lab.pending(*CHOICE, options=["--configfile", "changed.yaml"])
    assert pending == {"gmdl/corrected/wine/incremental/GMDL"}

    shutil.copytree(ROOT / "src", lab.folder / "src")
    lab.environment["PYTHONPATH"] = str(lab.folder / "src")
    lab.append("src/occamlab/reduction/__init__.py", "# edited\n")
    reductions = {f"reduction/{one}/wine/reduction/reducers" for one in ("published", "corrected")}
    assert lab.pending(*CHOICE) == reductions
    lab.append("src/occamlab/gmdl/density.py", "# edited\n")
    assert {job.rpartition("/")[2] for job in lab.pending(*CHOICE)} == {"reducers", "GMDL"}


def test_a_killed_run_on_two_cores_resumes_to_the_scores_of_a_run_on_one(lab):
    killed = subprocess.Popen(
        lab.command(*CHOICE), cwd=lab.folder, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while not any(lab.folder.glob("results/runs/*/*/*/*/*.json")):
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
