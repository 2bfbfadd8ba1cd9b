"""What is a number, a level or a missing value."""

import pickle
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from occamlab import DROP3, GMDLClassifier, ReducedKNNClassifier, RefinedGMDLClassifier
from occamlab.inputs.validation import nominal_columns
from occamlab.neighbors import NeighborSearch
from occamlab.reduction import KeepAll
from tests.reduction.methods import ignore_warnings, kept

pytestmark = ignore_warnings
CASES = Path(__file__).parent / "cases"
each_classifier = pytest.mark.parametrize(
    "kind", [ReducedKNNClassifier, GMDLClassifier, RefinedGMDLClassifier]
)
each_length = pytest.mark.parametrize("copies", [1, 60], ids=["short", "long"])


def as_polars(table):
    return pytest.importorskip("polars").from_pandas(table)


def assert_same(kind, X, reference, y):
    assert_array_equal(
        kind().fit(X, y).predict_proba(X), kind().fit(reference, y).predict_proba(reference)
    )


@each_classifier
@pytest.mark.parametrize(
    "read",
    [
        pd.read_parquet,
        lambda path: pd.read_parquet(path, dtype_backend="pyarrow"),
        lambda path: pytest.importorskip("polars").read_parquet(path),
    ],
    ids=["objects", "arrow", "polars"],
)
def test_decimals_are_numbers(kind, read):
    table, floats = read(CASES / "decimal-a.parquet"), pd.read_parquet(CASES / "decimal-a.parquet")
    columns = ["amount", "other"]
    assert_same(kind, table[columns], floats[columns].astype(float), floats["late"])


@each_classifier
@each_length
@pytest.mark.parametrize(
    "times",
    [
        pd.period_range("2020", periods=4, freq="M"),
        pd.date_range("2020", periods=4),
        pd.date_range("2020", periods=4).date,
        pd.date_range("2020", periods=4, freq="h").time,
        pd.to_timedelta(range(4), "s"),
        pd.array(pd.date_range("2020", periods=4).date, pd.ArrowDtype(pa.date32())),
    ],
    ids=["periods", "stamps", "dates", "times", "spans", "arrow"],
)
def test_times_are_refused(kind, times, copies):
    table = pd.concat([pd.DataFrame({"x": range(4), "when": times})] * copies)
    with pytest.raises(ValueError, match="Column 'when' holds"):
        kind().fit(table, [0, 1] * 2 * copies)


@each_classifier
@pytest.mark.parametrize("time", [np.datetime64("2020-01-01"), np.timedelta64(3, "D")])
def test_numpys_times_in_a_list_are_refused(kind, time):
    with pytest.raises(ValueError, match="Column 1 holds"):
        kind().fit([[0.5, time], [1.5, time]], [0, 1])


def test_an_array_of_strings_gives_the_numbers_result():
    table = pd.read_csv(CASES / "text-numbers-a.csv")
    X, y = table.drop(columns="kind"), table["kind"]
    assert_same(ReducedKNNClassifier, X.to_numpy().astype(str), X, y)
    assert_same(GMDLClassifier, X[["width"]].to_numpy().astype(bytes), X[["width"]], y)


@each_classifier
@pytest.mark.parametrize("dtype", ["str", object, pd.ArrowDtype(pa.string())], ids=str)
@pytest.mark.parametrize("mark", ["?", "", " ", "NA", "n/a", None])
def test_a_mark_among_numbers_is_a_missing_value(kind, mark, dtype):
    table = pd.read_csv(CASES / "text-numbers-a.csv")
    numbers = table[["width"]].mask(table.index.to_series() == 5)
    texts = [mark if np.isnan(width) else f" {width}" for width in numbers["width"]]
    assert_same(kind, pd.DataFrame({"width": texts}, dtype=dtype), numbers, table["kind"])


@pytest.mark.parametrize(
    ("texts", "is_nominal"),
    [
        (["1", "2", "3"], True),
        (["1", "2", "3", "?"] * 9, True),
        (["1", "2", "3", "4+"] * 9, True),
        ([str(month) for month in range(1, 13)] * 9, True),
        (["250", "250.0", "250.1"] * 9, True),
        ([f"{7 * code:05}" for code in range(3000)] * 2, True),
        ([str(row) for row in range(500)], True),
        (["1" * 5000, "2", "3"], True),
        (["None", "Some", "NA"], True),
        (["0.5", "1.5"] * 9, False),
        ([f"{age}.0" for age in range(18, 80)], False),
        ([f"{age}e-2" for age in range(18, 80)] + ["?"], False),
    ],
    ids=lambda value: str(value)[:24],
)
def test_text_is_levels_or_numbers(texts, is_nominal):
    assert nominal_columns(pd.DataFrame({"x": texts}), "from_dtype") == [0] * is_nominal
    assert nominal_columns(pd.DataFrame({"x": pd.Categorical(texts)}), "from_dtype") == [0]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([str(age) for age in range(18, 80)] * 2, "62 different whole numbers"),
        ([str(score) for score in range(1, 11)] * 9 + ["?"], "10 different whole numbers"),
        ([f"{age}.5" for age in range(18, 80)] + ["unknown"], "'unknown' is not a plain number"),
        ([f"{age},5" for age in range(18, 80)], "'18,5' is not a plain number"),
        ([f"{age}%" for age in range(18, 80)], "'18%' is not a plain number"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_doubtful_text_is_refused_with_the_way_out(texts, message):
    table, y = pd.DataFrame({"x": texts}), np.arange(len(texts)) % 2
    with pytest.raises(ValueError, match=f"Column 'x'.*{message}.*categorical_features"):
        DROP3().fit(table, y)
    assert kept(DROP3, table, y, categorical_features=["x"]) == kept(
        DROP3, table.astype("category"), y
    )


def test_levels_read_from_two_files():
    train, test = (pd.read_csv(CASES / f"level-type-a-{part}.csv") for part in ("train", "test"))
    assert train["rooms"].dtype != test["rooms"].dtype
    model = ReducedKNNClassifier(KeepAll()).fit(train.drop(columns="sold"), train["sold"])
    assert model.score(test.drop(columns="sold"), test["sold"]) == 1


def fitted_on(levels):
    """A model whose label for each level is that level's position."""
    table = pd.concat([pd.DataFrame({"x": levels})] * 3)
    model = ReducedKNNClassifier(KeepAll(categorical_features=["x"]))
    return pickle.loads(pickle.dumps(model.fit(table, list(range(len(levels))) * 3)))


@each_length
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["1", "2", "3"], [1, 2, 3]),
        (["1", "2", "3"], [1.0, 2.0, 3.0]),
        (["1", "2"], [b"1", b"2"]),
        (["False", "True"], [False, True]),
        (["false", "TRUE"], [False, True]),
        ([0, 1], [False, True]),
        ([0.1, 0.2, 1 / 3], np.float32([0.1, 0.2, 1 / 3])),
        (["0.1", "0.2"], np.float32([0.1, 0.2])),
        ([0.1, 0.2], [Decimal("0.1"), Decimal("0.2")]),
        ([2**60, 2**60 + 1], [str(2**60), str(2**60 + 1)]),
    ],
    ids=str,
)
def test_a_level_is_known_in_another_type(first, second, copies):
    for then, now in [(first, second), (second, first)]:
        table = pd.concat([pd.DataFrame({"x": now})] * copies)
        assert fitted_on(then).predict(table).tolist() == list(range(len(now))) * copies


@pytest.mark.parametrize(
    ("then", "now", "message"),
    [
        (["no", "yes"], [True], "of another type"),
        (["red", "green"], [0], "of another type"),
        ([1, 2], ["red"], "of another type"),
        (["01", "1"], [1], "any of the levels"),
    ],
)
def test_a_level_that_cannot_be_told_is_refused(then, now, message):
    with pytest.raises(ValueError, match=f"Column 'x'.*{message}"):
        fitted_on(then).predict(pd.DataFrame({"x": now}))


def distances(then, now):
    search = NeighborSearch(metric="euclidean", categorical_features=[0])
    search.fit([[level] for level in then], np.arange(len(then)) % 2)
    return search.distances([[level] for level in now]).tolist()


def test_levels_that_only_look_alike_stay_apart():
    assert distances(["250", "250.0"], ["250.0", "250.00"]) == [[1, 0], [1, 1]]
    assert distances([1, 2], [3, "3", "?", None]) == [[1, 1]] * 4


def test_a_column_of_mixed_types_has_each_level_once():
    assert distances([1, "1", 2, "x"], ["1", 2, "2"]) == [[0, 0, 1, 1], [1, 1, 0, 1], [1, 1, 0, 1]]


def test_a_numeric_column_stays_numeric():
    model = ReducedKNNClassifier(KeepAll(n_neighbors=1)).fit([[1], [2], [9]], [0, 0, 1])
    assert model.predict([["8"], ["3"]]).tolist() == [1, 0]
    with pytest.raises(ValueError, match=r"Column 0 is not numeric.*'4[+]'"):
        model.predict([["4+"]])


@pytest.mark.parametrize("convert", [pd.DataFrame, as_polars, pa.Table.from_pandas])
@pytest.mark.parametrize(
    "declared", [["code", "shade"], [1, 2], [False, True, True], np.array([False, True, True])]
)
def test_nominal_columns_by_name_position_or_mask(convert, declared):
    generator = np.random.default_rng(0)
    code, shade = generator.integers(6, size=(2, 200))
    table = pd.DataFrame({"x": generator.normal(size=200), "code": pd.array(code + 2**60)})
    table = table.assign(shade=pd.Categorical(np.array(list("abcdef"))[shade]))
    table.iloc[::17, 1:] = None
    y = (code + (shade > 3)) % 2
    reference = table.astype({"code": "category"})
    expected = ReducedKNNClassifier().fit(reference, y).predict_proba(reference)
    model = ReducedKNNClassifier(categorical_features=declared).fit(convert(table), y)
    assert_array_equal(model.predict_proba(convert(table)), expected)
    assert_array_equal(model.predict_proba(convert(table[:20])), expected[:20])
    assert model.feature_names_in_.tolist() == ["x", "code", "shade"]
    X_kept, _ = DROP3(categorical_features=declared).fit_resample(convert(table), y)
    assert (type(X_kept), len(X_kept)) == (type(convert(table)), model.n_kept_)


@each_classifier
def test_a_masked_value_is_missing(kind):
    X = np.random.default_rng(0).normal(size=(60, 2))
    assert_same(kind, np.ma.masked_greater(X, 1), np.where(X > 1, np.nan, X), X[:, 0] > 0)


@each_classifier
@pytest.mark.parametrize(
    ("y", "message"), [(["a", np.nan], "row 1 has no label"), (["1", 1], "all text or all numbers")]
)
def test_a_list_of_labels_is_not_made_text(kind, y, message):
    with pytest.raises(ValueError, match=message):
        kind().fit([[0], [1]], y)
