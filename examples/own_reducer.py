"""A reducer of your own, built on occamlab's public neighbour search."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import _safe_indexing

from occamlab.neighbors import NeighborSearch


class BorderFirst(BaseEstimator):
    """Drop the noisy rows, then condense the rest, starting at the class borders."""

    def __init__(
        self,
        *,
        metric="hvdm",
        n_neighbors=3,
        categorical_features="from_dtype",
        scale=False,
        random_state=0,
    ):
        self.metric = metric
        self.n_neighbors = n_neighbors
        self.categorical_features = categorical_features
        self.scale = scale
        self.random_state = random_state

    def fit_resample(self, X, y):
        search = NeighborSearch(**self.get_params()).fit(X, y)
        noisy = search.misclassified()
        if not noisy.all():
            search.remove(noisy)

        clean = search.members_
        border_first = clean[np.argsort(search.enemy_distances(clean), kind="stable")]
        search.keep_only([])
        for row in border_first:
            if search.misclassified(row):
                search.add(row)

        self.sample_indices_ = search.members_
        return _safe_indexing(X, self.sample_indices_), _safe_indexing(y, self.sample_indices_)
