"""The benchmarks are not part of the package, so nothing else notices when a change breaks them."""

import pkgutil
from importlib import import_module

import pytest

import benchmarks
from benchmarks.ablation import CODES, abrupt_drift
from benchmarks.data import load_catalog_table
from benchmarks.equal_size import at_size_of
from benchmarks.scoring import FOLDS, PREQUENTIAL, SEED, refined_gmdl, scores
from occamlab import compare
from occamlab.evaluation.metrics import ACCURACY


def test_every_benchmark_imports():
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__, "benchmarks.")]
    assert names and all(import_module(name).__doc__ for name in names)


@pytest.mark.slow
def test_a_rival_scores_as_in_compare_and_mdl_reducer_gets_its_size():
    table = load_catalog_table("sonar")  # It has no copies, so `compare` makes the same folds.
    found = at_size_of("DROP3", table)
    result = compare(
        table.features, table.labels, methods="DROP3", cv=FOLDS, random_state=SEED, verbose=False
    )
    assert found.rival_accuracy == pytest.approx(result.summary.accuracy[0])
    assert found.storage == pytest.approx(found.rival_storage, abs=100 / len(table.labels))


def test_trend_follows_abrupt_drift():
    methods = refined_gmdl(), refined_gmdl(codes=[code for code in CODES if code != "trend"])
    stream = abrupt_drift(seed=0)
    whole, ablated = (scores(PREQUENTIAL, one, stream, [ACCURACY]) for one in methods)
    assert whole.accuracy > ablated.accuracy + 2
