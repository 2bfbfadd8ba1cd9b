"""What every public estimator promises."""

import doctest
import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from occamlab import DROP3, RMHC, MDLReducer, RandomSubset, ReducedKNNClassifier, reduction
from occamlab.runtime import threads
from tests.estimators import each_estimator
from tests.reduction.methods import ignore_warnings

pytestmark = ignore_warnings
X, Y = load_iris(return_X_y=True, as_frame=True)


def sections(kind):
    _, *parts = re.split(r"\n(\w+)\n-{3,}\n", inspect.getdoc(kind))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def described(section):
    return set(re.findall(r"^(\w+) : .*\n    \S", section, re.MULTILINE))


@each_estimator
def test_help_describes_every_parameter_and_attribute(kind):
    found, model = sections(kind), kind().fit(X, Y)
    assert list(found) == ["Parameters", "Attributes", "References", "Examples"]
    assert described(found["Parameters"]) == set(model.get_params(deep=False))
    fitted = {name for name in dir(model) if name.endswith("_") and not name.startswith("_")}
    assert described(found["Attributes"]) == fitted


@each_estimator
def test_the_example_in_help_runs(kind):
    example = doctest.DocTestParser().get_doctest(kind.__doc__, {}, kind.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed


@each_estimator
@pytest.mark.parametrize("fault", ["value", "labels", "Ctrl-C"])
def test_a_fit_that_fails_changes_nothing(kind, fault, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model, blank = kind().fit(X, Y), kind()
    before = pickle.dumps(model)
    rows, labels = X.to_numpy()[:, :3].copy(), np.array(["a", "b", "c", "d", "e"] * 30)
    if fault == "value":
        rows[-1, -1] = np.inf
    elif fault == "labels":
        labels = labels[1:]
    else:
        monkeypatch.setattr(threads, "progress", interrupt)
        monkeypatch.setattr("occamlab.gmdl.base.progress", interrupt)
        monkeypatch.setattr("occamlab.neighbors.search.build_index", interrupt)
    for estimator in (model, blank):
        with pytest.raises(KeyboardInterrupt if fault == "Ctrl-C" else ValueError):
            estimator.fit(rows, labels)
    assert pickle.dumps(model) == before
    with pytest.raises(NotFittedError):
        check_is_fitted(blank)


def test_a_reducer_that_raises_leaves_the_classifier_whole():
    model = ReducedKNNClassifier().fit(X, Y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="metric"):
        model.set_params(reducer=DROP3(metric="none")).fit(X.iloc[:, :2], Y + 10)
    assert model.predict(X).tolist() == before.tolist()


def test_the_parameters_that_may_be_given_by_position():
    assert repr(MDLReducer(9, 3, "balanced")) == (
        "MDLReducer(class_weight='balanced', n_neighbors=3, size=9)"
    )
    assert RandomSubset(9).size == RMHC(9).size == 9
    for kind, too_many in ((DROP3, [3]), (RMHC, [9, 3]), (MDLReducer, [9, 3, None, "hvdm"])):
        with pytest.raises(TypeError, match="positional"):
            kind(*too_many)


def test_the_names_are_listed_without_loading_anything():
    program = "import occamlab, sys; print(*dir(occamlab)); print(*sys.modules)"
    names, loaded = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert not {"numba", "sklearn", "numpy"} & set(loaded.split())
    assert set(reduction.__all__) < set(names.split())
