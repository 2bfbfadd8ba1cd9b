"""Online classifiers that choose the class with the shortest description of a row."""

from occamlab.estimator import publish
from occamlab.gmdl.refined.classifier import RefinedGMDLClassifier
from occamlab.gmdl.thesis.classifier import GMDLClassifier

__all__ = ["GMDLClassifier", "RefinedGMDLClassifier"]

publish(__name__)
