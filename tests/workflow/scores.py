"""python -m tests.workflow.scores OUTDIR OUTDIR: do two runs agree, times aside?"""

import sys
from pathlib import Path

import pandas as pd


def read_scores(outdir, study):
    scores = pd.read_csv(Path(outdir, "results", study, "scores.csv"))
    return scores.drop(columns=[name for name in scores if "seconds" in name])


def assert_same_scores(first, second):
    """Return the number of rows compared."""
    rows = 0
    for study in ("reduction", "gmdl"):
        scores = read_scores(first, study)
        assert (scores.status == "ok").any()
        pd.testing.assert_frame_equal(scores, read_scores(second, study), check_exact=True)
        rows += len(scores)
    return rows


if __name__ == "__main__":
    print(f"{assert_same_scores(*sys.argv[1:])} rows of scores are identical, times aside.")
