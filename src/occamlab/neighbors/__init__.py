"""Distances over mixed columns with gaps, exact nearest-neighbour search, and the vote."""
