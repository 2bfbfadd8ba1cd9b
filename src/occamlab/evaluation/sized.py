"""Reducers that keep a given share of any table, but at least a row of each class."""

from functools import partial
from typing import Any

import numpy as np
from imblearn.under_sampling import ClusterCentroids

from occamlab.reduction import MDLReducer
from occamlab.reduction.base import rows_for, stratified_draw


class SizedMDLReducer(MDLReducer):
    """``MDLReducer``, but a share that is too small for the classes grows to fit them."""

    _share_grows_to_fit = True


def cluster_centroids(size: float = 0.1, random_state: Any = None) -> ClusterCentroids:
    """k-means centroids, as many of each class as ``RandomSubset`` keeps rows."""
    return ClusterCentroids(
        sampling_strategy=partial(_class_sizes, size), voting="soft", random_state=random_state
    )


def _class_sizes(size: float, y: np.ndarray) -> dict[Any, int]:
    classes, labels = np.unique(y, return_inverse=True)
    count = rows_for(size, labels, grows_to_fit=True)
    drawn = stratified_draw(labels, count, np.random.default_rng(0))
    return dict(zip(classes, np.bincount(labels[drawn]).tolist(), strict=True))
