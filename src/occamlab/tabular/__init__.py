"""A classifier of tables as people have them, around any classifier of arrays."""

from occamlab.estimator import publish
from occamlab.tabular.classifier import TableClassifier

__all__ = ["TableClassifier"]

publish(__name__)
