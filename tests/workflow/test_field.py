import pandas as pd
import pytest

pytestmark = pytest.mark.slow

CHOICE = ("datasets=[zoo,tae]", "protocols=[corrected]", "distances=[hvdm]")
METHODS = "kNN,RandomSubset,ClusterCentroids,GNB"
MINE = "own_methods={reduction: {Mine: {class: occamlab.ENN}}}"


def test_the_benchmark_has_a_folder_of_its_own_and_a_users_method_joins_it(lab):
    lab.run("datasets=[iris]", "methods=[GNB]", "protocols=[corrected]", targets=[])
    assert not (lab.folder / "results/field").exists()

    output = lab.run(*CHOICE, f"methods=[{METHODS}]", targets=["field"])
    assert "Open results/field/report.html" in output
    assert (lab.folder / "results/report.html").exists()
    folder = lab.folder / "results/field"
    scores = pd.read_csv(folder / "scores.csv")
    assert set(scores.status) == {"ok"}
    assert len(scores) == 2 * (3 * 2 + 5) * 2  # datasets, methods × k and the curve, folds
    assert set(pd.read_csv(folder / "gmdl/scores.csv").method) == {"GNB", "kNN"}
    board = pd.read_csv(folder / "leaderboard.csv", index_col=["method", "k"])["Accuracy (%)"]
    means = scores[scores.grid_point.isna()].groupby(["method", "n_neighbors"]).accuracy.mean()
    assert (board.sort_index().to_numpy() - means.to_numpy()).round(9).tolist() == [0] * 6
    figures = {one.name for one in (folder / "figures/corrected/extended").iterdir()}
    assert {"accuracy-storage-hvdm-k-1.pdf", "critical-differences.png"} <= figures

    assert lab.pending(*CHOICE, f"methods=[{METHODS},Mine]", MINE, targets=["field"]) == [
        "tae/reduction/own-Mine",
        "zoo/reduction/own-Mine",
    ]
