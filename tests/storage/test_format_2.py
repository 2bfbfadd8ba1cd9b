"""Models that version 0.2.0 stored give what they gave then."""

import json
import pickle
from pathlib import Path

import joblib
import pandas as pd
import pytest
from numpy.testing import assert_allclose

FOLDER = Path(__file__).parent / "format2"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
TABLE = pd.read_csv(FOLDER / "table.csv")


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_format_2_gives_its_predictions_and_probabilities(name, is_saved_again):
    model, expected = joblib.load(FOLDER / f"{name}.joblib"), EXPECTED[name]
    if is_saved_again:
        model = pickle.loads(pickle.dumps(model))
    X, y = TABLE[expected["columns"]], TABLE["label"]
    assert model.predict(X[220:]).tolist() == expected["predictions"]
    assert_allclose(model.predict_proba(X[220:]), expected["probabilities"], atol=1e-8)
    if "after_learning" in expected:
        model.partial_fit(X[160:220], y[160:220])
        assert_allclose(model.predict_proba(X[220:]), expected["after_learning"], atol=1e-8)
