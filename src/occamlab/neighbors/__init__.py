"""Distances over mixed columns with gaps, exact nearest-neighbour search, and the vote."""

from occamlab.neighbors.search import NeighborSearch

__all__ = ["NeighborSearch"]
