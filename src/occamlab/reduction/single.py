"""The base of the reducers that are defined for a vote by the single nearest neighbour."""

from typing import Any

from occamlab.reduction.base import Reducer


class OneNeighborReducer(Reducer):
    _parameters_doc = """
    n_neighbors : int, default=1
        The number of neighbours that vote in ``ReducedKNNClassifier``. The rows kept do not
        depend on it.
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 1,
        metric: str = "hvdm",
        categorical_features: Any = "from_dtype",
        scale: bool = False,
        shuffle: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            n_neighbors=n_neighbors,
            metric=metric,
            categorical_features=categorical_features,
            scale=scale,
            shuffle=shuffle,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
