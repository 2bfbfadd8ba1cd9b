import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC

from occamlab import ENN, ReducedKNNClassifier
from occamlab.report.source import Program, UnprintableError


@pytest.mark.parametrize(
    "value",
    [
        ReducedKNNClassifier(
            ENN(n_neighbors=5, categorical_features=["it's", 'a "b"\n']), scale=True
        ),
        SVC(C=np.float64(2), class_weight={0: 1, 1: float("inf")}),
        make_pipeline(
            make_column_transformer(
                (OneHotEncoder(dtype=np.float32), ("a",)), remainder="passthrough"
            ),
            FunctionTransformer(np.log1p),
            SelectKBest(chi2, k=2),
        ),
    ],
)
def test_the_code_builds_the_same_estimator(value):
    program, namespace = Program(), {}
    line = f"model = {program.expression(value)}"
    exec("\n".join([*program.imports(), line]), namespace)
    assert Program().expression(namespace["model"]) == Program().expression(value)
    assert repr(namespace["model"]).replace("np.float64(2.0)", "2.0") == repr(value).replace(
        "np.float64(2.0)", "2.0"
    )
    assert not any("._" in one for one in program.imports())


@pytest.mark.parametrize(
    "value", [FunctionTransformer(lambda X: X), SVC(random_state=np.random.RandomState(0))]
)
def test_what_no_import_can_name_is_not_printed_wrongly(value):
    with pytest.raises(UnprintableError):
        Program().expression(value)
