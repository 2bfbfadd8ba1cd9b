"""A user's own table: read as people really save it, and never misread silently."""

from occamlab.datasets.own.loading import load_own, read_own

__all__ = ["load_own", "read_own"]
