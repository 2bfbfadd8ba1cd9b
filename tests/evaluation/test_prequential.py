import numpy as np
import pandas as pd
import pytest
from river import evaluate, forest, metrics, stream

from occamlab.evaluation.experiment import pool
from occamlab.evaluation.metrics import ACCURACY
from occamlab.evaluation.specs import Method
from occamlab.evaluation.streams import Prequential
from occamlab.studies.outputs import save_study_figures, save_tables
from tests.studies.runs import Run
from tests.tables import as_table, run

GENERATOR = np.random.default_rng(0)
Y = np.repeat(GENERATOR.integers(0, 3, 100), 4)
X = GENERATOR.normal(Y[:, None], 1, (400, 2))
(LAST_LABEL,) = Prequential.baselines


def test_the_baseline_scores_the_share_of_labels_that_repeat_in_time():
    shuffle = np.random.default_rng(1).permutation(400)
    in_file_order = as_table(X, Y)
    by_time = as_table(X[shuffle], Y[shuffle], times=pd.Series(shuffle * 0.5))
    for table in (in_file_order, by_time):
        folds = run(Prequential(), table, LAST_LABEL)
        assert ACCURACY.of(pool(folds)) == pytest.approx(100 * np.mean(Y[1:] == Y[:-1]))


def test_a_river_learner_scores_as_in_rivers_own_loop():
    method = Method("ARF", "river.forest.ARFClassifier", {"n_models": 3})
    folds = run(Prequential(), as_table(X, Y), method, seed=7, scaling="raw")
    expected = evaluate.progressive_val_score(
        stream.iter_array(X, Y), forest.ARFClassifier(n_models=3, seed=7), metrics.Accuracy()
    )
    assert ACCURACY.of(pool(folds)) == pytest.approx(100 * expected.get())


@pytest.mark.slow
def test_it_runs_on_ordered_tables_alone_and_always_beside_the_baseline(tmp_path):
    entry = {"path": "mine.csv", "label": "y"}
    own = {"plain": entry, "timed": entry | {"time": "t"}, "ordered": entry | {"ordered": True}}
    choice = {"datasets": ["iris", "covertype", *own], "methods": ["PA"], "own_datasets": own}
    results = Run(tmp_path, **choice).results["gmdl"]
    rows = results.scores.query("scenario == 'prequential'")
    assert set(rows["dataset"]) == {"covertype", "timed", "ordered"}
    assert set(zip(rows["protocol"], rows["method"], rows["is_papers"], strict=True)) == {
        ("corrected", "PA", False),
        ("corrected", "LastLabel", False),
    }
    save_tables(results, tmp_path / "tables")
    save_study_figures(results)
    assert (
        "LastLabel"
        in (tmp_path / "tables/corrected/extended/accuracy-prequential-raw.md").read_text()
    )
    assert (tmp_path / "figures/gmdl/corrected/datasets/timed/accuracy-over-time.png").exists()
