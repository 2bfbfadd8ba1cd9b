"""Distances over mixed, incomplete columns, exact nearest-neighbour search, and the vote."""

from occamlab.estimator import publish
from occamlab.neighbors.search import NeighborSearch

__all__ = ["NeighborSearch"]

publish(__name__)
