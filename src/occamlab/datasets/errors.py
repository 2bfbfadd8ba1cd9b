"""The two ways in which getting a table fails."""


class DataError(ValueError):
    """A user's table cannot be used as it is. The message says where, why and what to change."""


class SourceError(Exception):
    """One source cannot supply a dataset. Another may."""
