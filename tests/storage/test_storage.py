"""What users stored opens, whole."""

import json
import pickle
import pickletools
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose

import occamlab
from occamlab import DROP3, GMDLClassifier, RefinedGMDLClassifier
from occamlab.storage import FORMAT
from tests.estimators import ESTIMATORS, each_estimator
from tests.reduction.methods import ignore_warnings
from tests.storage.models import FORMAT_1, NUMBERS, X, Y, answers, models

pytestmark = ignore_warnings
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text())
ANSWERS = json.loads((FORMAT_1 / "answers.json").read_text())
PUBLIC = {f"occamlab.{package}" for package in ("neighbors", "reduction", "gmdl")}


def load(name):
    return pickle.loads((FORMAT_1 / f"{name}.pickle").read_bytes())


def saved_again(model):
    return pickle.loads(pickle.dumps(model))


def named_in(model):
    """The (module, name) pairs. Protocol 3 is the last that spells them out in one opcode."""
    opcodes = pickletools.genops(pickle.dumps(model, protocol=3))
    return {tuple(argument.split()) for opcode, argument, _ in opcodes if opcode.name == "GLOBAL"}


def assert_plain(model):
    for module, name in named_in(model):
        if module.startswith("occamlab"):
            assert module in PUBLIC
            assert name in sys.modules[module].__all__
        else:
            assert module.partition(".")[0] in ("numpy", "tests")


@pytest.mark.parametrize("name", [name for name in EXPECTED if name != "refined"])
def test_format_1_gives_its_probabilities(name):
    expected = EXPECTED[name]
    table = X[expected["columns"]]
    for model in (load(name), saved_again(load(name))):
        assert_allclose(model.predict_proba(table[220:]), expected["probabilities"], atol=1e-8)
        if "after_learning" in expected:
            model.partial_fit(table[160:220], Y[160:220])
            assert_allclose(model.predict_proba(table[220:]), expected["after_learning"], atol=1e-8)


def assert_same_classes(found, expected):
    """The refined method has changed since, so only a near tie may fall the other way."""
    second, first = np.sort(expected, axis=1)[:, -2:].T
    is_clear = first - second > 0.1
    assert is_clear.mean() > 0.7
    assert (found.argmax(axis=1) == np.argmax(expected, axis=1))[is_clear].all()
    assert_allclose(found, expected, atol=0.1)


def test_a_refined_model_of_format_1_keeps_what_it_had_learnt_and_goes_on():
    for model in (load("refined"), saved_again(load("refined"))):
        assert_plain(model)
        assert_same_classes(
            model.predict_proba(NUMBERS[220:]), EXPECTED["refined"]["probabilities"]
        )
        before = model.score(NUMBERS[220:], Y[220:])
        model.partial_fit(NUMBERS[160:220], Y[160:220])
        assert (model.n_samples_seen_, model.n_remembered_) == (220, 60)
        assert model.blend_["nearest"] != 0
        assert model.score(NUMBERS[220:], Y[220:]) >= before - 0.05


def test_young_and_unfitted_refined_models_of_format_1():
    model = load("refined-opening")
    odds = 2.0 ** -np.reshape(ANSWERS["refined-opening"][: 12 * len(model.classes_)], (12, -1))
    assert_same_classes(model.predict_proba(NUMBERS[-12:]), odds / odds.sum(axis=1, keepdims=True))
    new = RefinedGMDLClassifier(shrinkage=5)
    assert load("unfitted-refined").get_params() == new.get_params()
    model.partial_fit(NUMBERS[20:160], Y[20:160])
    new.fit(NUMBERS[:160], Y[:160])
    assert model.score(NUMBERS[160:], Y[160:]) >= new.score(NUMBERS[160:], Y[160:]) - 0.05


@pytest.mark.parametrize("name", [name for name in ANSWERS if "refined" not in name])
def test_format_1_gives_its_answers(name):
    assert_plain(load(name))
    for model in (load(name), saved_again(load(name))):
        assert_allclose(answers(name, model), ANSWERS[name], rtol=1e-9)


@pytest.mark.parametrize("mmap_mode", [None, "r"])
@pytest.mark.parametrize("name", ["search", "knn-one-hot", "gmdl-tau"])
def test_joblib_files_of_both_formats(name, mmap_mode, tmp_path):
    joblib.dump(load(name), tmp_path / "model")
    for path in (FORMAT_1 / f"{name}.joblib", tmp_path / "model"):
        assert_allclose(answers(name, joblib.load(path, mmap_mode)), ANSWERS[name], rtol=1e-9)


def test_format_1_gets_what_was_added_since():
    assert load("gmdl").scale is load("unfitted-gmdl").scale is False
    names = ("knn-all", "knn-adaptive", "knn-foreign", "knn-one-hot")
    assert [load(name).metric_ for name in names] == ["hvdm", "adaptive", "euclidean", "euclidean"]


@pytest.mark.slow
def test_format_1_loads_after_its_modules_are_renamed(tmp_path):
    copy = shutil.copytree(Path(occamlab.__file__).parent, tmp_path / "occamlab")
    renamed = {
        "gmdl.refined": "gmdl.blended",
        "reduction.classifier": "reduction.knn",
        "reduction.drop": "reduction.decremental",
    }
    for old, new in renamed.items():
        path = next(copy.glob(old.replace(".", "/") + "*"))
        path.rename(path.with_stem(new.partition(".")[2]))
        for source in copy.rglob("*.py"):
            text = source.read_text("utf-8")
            source.write_text(text.replace(f"occamlab.{old}", f"occamlab.{new}"), "utf-8")
    program = (
        "import pickle, sys\n"
        "for path in sys.argv[1:]: print(pickle.load(open(path, 'rb')))\n"
        "print('occamlab.gmdl.blended' in sys.modules)"
    )
    paths = [
        FORMAT_1 / f"{name}.pickle" for name in ("refined", "unfitted-knn", "unfitted-reducer")
    ]
    command = [sys.executable, "-c", program, *paths]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).splitlines() == [
        "RefinedGMDLClassifier()",
        "ReducedKNNClassifier(n_neighbors=1, reducer=ENN(n_neighbors=5))",
        "DROP3(n_neighbors=1)",
        "True",
    ]


def test_a_saved_model_answers_as_the_original_does():
    for name, model in models().items():
        assert_plain(model)
        assert answers(name, saved_again(model)) == answers(name, model), name


@each_estimator
def test_a_pickle_names_no_private_class(kind):
    model = kind().fit(NUMBERS, Y)
    assert (kind.__module__, kind.__name__) in named_in(model)
    assert_plain(model)


def test_what_was_learnt_is_plain_values():
    def check(value):
        if type(value) in (dict, list, tuple):
            for item in value.values() if isinstance(value, dict) else value:
                check(item)
        elif isinstance(value, np.ndarray):
            assert value.dtype.kind in "fiubU"
        else:
            assert value is None or type(value) in (int, float, str, bool)

    for model in (*models().values(), *(kind().fit(NUMBERS, Y) for kind in ESTIMATORS)):
        check(model.__getstate__()["learnt"])


@each_estimator
def test_a_newer_format_is_refused(kind, monkeypatch):
    monkeypatch.setattr(kind, "__getstate__", lambda _: {"format": FORMAT + 1})
    with pytest.raises(ValueError, match=f"format {FORMAT + 1}, by a newer occamlab"):
        saved_again(kind())


class Annotated(GMDLClassifier):
    pass


def test_a_users_subclass_and_attributes_are_kept():
    for model in (Annotated().fit(NUMBERS, Y), DROP3().fit(X, Y)):
        model._note = "mine"
        loaded = saved_again(model)
        assert (type(loaded), loaded._note) == (type(model), "mine")
