"""Estimators with the interface of hmmlearn 0.3. docs/hmmlearn.md lists the differences."""

from ._families import CategoricalHMM, GaussianHMM, PoissonHMM
from ._mixture import GMMHMM
from ._monitor import ConvergenceMonitor
from ._multinomial import MultinomialHMM

__all__ = [
    "GMMHMM",
    "CategoricalHMM",
    "ConvergenceMonitor",
    "GaussianHMM",
    "MultinomialHMM",
    "PoissonHMM",
]
