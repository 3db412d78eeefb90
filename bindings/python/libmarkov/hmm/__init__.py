"""Estimators with the interface of hmmlearn 0.3. docs/hmmlearn.md lists the differences."""

from ._families import CategoricalHMM, GaussianHMM, PoissonHMM
from ._monitor import ConvergenceMonitor

__all__ = ["CategoricalHMM", "ConvergenceMonitor", "GaussianHMM", "PoissonHMM"]
