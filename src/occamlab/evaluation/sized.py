"""imbalanced-learn's ``ClusterCentroids``, sized as our reducers are."""

from functools import partial
from typing import Any

import numpy as np
from imblearn.under_sampling import ClusterCentroids

from occamlab.reduction.base import rows_for, stratified_draw


def cluster_centroids(size: float = 0.1, random_state: Any = None) -> ClusterCentroids:
    """k-means centroids, as many of each class as ``RandomSubset`` keeps rows."""
    return ClusterCentroids(
        sampling_strategy=partial(_class_sizes, size), voting="soft", random_state=random_state
    )


def _class_sizes(size: float, y: np.ndarray) -> dict[Any, int]:
    classes, labels = np.unique(y, return_inverse=True)
    drawn = stratified_draw(labels, rows_for(size, labels), np.random.default_rng(0))
    return dict(zip(classes, np.bincount(labels[drawn]).tolist(), strict=True))
