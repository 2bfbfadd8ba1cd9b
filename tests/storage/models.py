"""One model of each kind that can be stored, and what each answers.

`python -m tests.storage.models FOLDER` stores them, in the format of the occamlab that runs it.
"""

import json
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from occamlab import DROP3, ENN, IB3, GMDLClassifier, ReducedKNNClassifier, RefinedGMDLClassifier
from occamlab.neighbors import NeighborSearch
from occamlab.reduction import KeepAll

FORMAT_1 = Path(__file__).parent / "format1"
TABLE = pd.read_csv(FORMAT_1 / "table.csv")
X, Y = TABLE.drop(columns="label"), TABLE["label"].to_numpy(str)
NUMBERS = X.drop(columns="kind")


class EveryOther:
    def fit_resample(self, X, y):
        self.sample_indices_ = np.arange(0, len(y), 2)
        return X[::2], y[::2]


class Shifted:
    def fit_resample(self, X, y):
        return X[::2] + 0.01, y[::2]


def models():
    rows, numbers, y = X[:160], NUMBERS[:160], Y[:160]
    search = NeighborSearch(metric="adaptive", scale=True).fit(rows, y)
    search.remove(np.arange(0, 160, 3))
    return {
        "search": search,
        "search-hvdm": NeighborSearch(n_neighbors=5).fit(rows, y),
        "reducer": IB3(metric="euclidean").fit(rows, y),
        "knn-all": ReducedKNNClassifier(KeepAll(), n_neighbors=5).fit(rows, y),
        "knn-foreign": ReducedKNNClassifier(EveryOther(), metric="euclidean").fit(rows, y),
        "knn-one-hot": ReducedKNNClassifier(Shifted(), scale=True).fit(rows, y),
        "gmdl-tau": GMDLClassifier(tau=2, forgetting=0.99).partial_fit(numbers, y, predicted=y),
        "refined-opening": RefinedGMDLClassifier().fit(numbers[:20], y[:20]),
        "unfitted-search": NeighborSearch(metric="euclidean"),
        "unfitted-reducer": DROP3(n_neighbors=1),
        "unfitted-knn": ReducedKNNClassifier(ENN(n_neighbors=5), n_neighbors=1),
        "unfitted-gmdl": GMDLClassifier(sigma=5),
        "unfitted-refined": RefinedGMDLClassifier(shrinkage=5),
    }


def answers(name, model):
    """What it says of the last rows, before and after it is changed in the ways that it can be."""
    table = NUMBERS if hasattr(model, "partial_fit") else X
    queries = table[-12:]
    if name.startswith("unfitted"):
        model.fit(table[:160], Y[:160])
    if isinstance(model, NeighborSearch):
        found = [model.members_, model.order_, *model.kneighbors(queries)]
        model.add([0, 3, 6])
        found += [*model.kneighbors_of(range(12)), model.enemy_distances(range(12))]
    elif hasattr(model, "partial_fit"):
        found = [model.description_length(queries)]
        model.partial_fit(table[160:220], Y[160:220], predicted=Y[160:220])
        found += [model.description_length(queries), model.n_samples_seen_]
    elif hasattr(model, "predict"):
        found = [model.predict_proba(table[160:]), model.n_kept_]
    else:
        found = [model.sample_indices_]
    return np.concatenate([np.ravel(part) for part in found]).tolist()


def store(folder):
    expected = {}
    for name, model in models().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        if name in ("search", "knn-one-hot", "gmdl-tau"):
            joblib.dump(model, folder / f"{name}.joblib")
        expected[name] = answers(name, model)
    (folder / "answers.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    from tests.storage import models as by_name  # So that no pickle names __main__.

    by_name.store(Path(sys.argv[1]))
