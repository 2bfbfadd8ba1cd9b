"""python -m tests.workflow.smoke OUTDIR: check the values that config/smoke.yaml produced."""

import sys
from pathlib import Path

import pandas as pd

from tests.workflow.scores import read_scores


def check_reduction(outdir):
    scores = read_scores(outdir, "reduction")
    assert set(scores.status) == {"ok"}
    assert len(scores) == 3 * ((3 + 3 + 1) * 14 + 3) * 2  # datasets, cells; MDLReducer's; folds
    kept = scores.pivot(
        index=["protocol", "dataset", "distance", "fold"], columns="method", values="storage"
    )
    assert (kept.kNN == 100).all()
    defined, inferred = kept.drop(index="published"), kept.loc["published"]
    for subset, superset in [("RNN", "CNN"), ("IB2", "CNN"), ("RENN", "ENN"), ("AllKNN", "ENN")]:
        assert (defined[subset] <= defined[superset]).all()
    assert inferred.RENN.equals(inferred.ENN)
    assert inferred.AllKNN.mean() > inferred.ENN.mean()
    assert kept.MDLReducer.mean() < kept.DROP3.mean() < 40 < kept.ENN.mean()

    accuracy = scores[scores.method == "kNN"].groupby(["protocol", "dataset", "distance"]).accuracy
    means = accuracy.mean()
    assert means["published", "iris", "euclidean"] > 85
    # Wine's columns differ in scale a thousandfold, and only `corrected` evens them out.
    assert means["published", "wine", "euclidean"] < 80 < means["corrected", "wine", "euclidean"]

    table = pd.read_csv(outdir / "results/reduction/tables/published/means-hvdm.csv", index_col=0)
    published = scores[(scores.protocol == "published") & (scores.distance == "hvdm")]
    gaps = table.iloc[:, 0] - published.groupby("method").accuracy.mean()
    assert gaps.count() == 14
    assert gaps.abs().max() < 0.01


def check_gmdl(outdir):
    scores = read_scores(outdir, "gmdl")
    assert set(scores.status) == {"ok"}
    assert len(scores) == 2 * (2 * (5 + 4 * 6) + 7)  # datasets, protocols, cells; RefinedGMDL's
    assert scores.macro_f.between(0, 1).all()
    offline = scores[scores.scenario == "offline"]
    assert offline.groupby("method").macro_f.mean().min() > 0.8
    assert set(offline[offline.method == "SVM"].parameters.notna()) == {False, True}


def check_report(outdir):
    assert pd.read_csv(outdir / "results/claims.csv").empty
    page = (outdir / "results/report.html").read_text(encoding="utf-8")
    assert "smoke" in page.lower()
    assert "data:image/png" in page
    figures = list(outdir.glob("figures/**/*.png"))
    assert len(figures) > 20
    assert all(figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for figure in figures)


if __name__ == "__main__":
    for check in (check_reduction, check_gmdl, check_report):
        check(Path(sys.argv[1]))
    print("The smoke run's values are as they should be.")
