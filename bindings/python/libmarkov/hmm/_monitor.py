"""The record of a fit's rounds, and the rule that ends them."""

from __future__ import annotations

import math
import sys
from collections import deque


class ConvergenceMonitor:
    """Follows the rounds of a fit.

    For a stopping rule of your own, override `converged` in a subclass, and assign an instance to
    the estimator's `monitor_` before fitting.

    Attributes:
        history: The log-likelihood that each round began with. After a search, that of each round
            of its last run, up to the fitted model's.
        iter: The rounds that were taken.
    """

    def __init__(self, tol: float | None, n_iter: int | None, verbose: bool) -> None:
        self.tol = tol
        self.n_iter = n_iter
        self.verbose = verbose
        self.history: deque[float] = deque()
        self.iter = 0
        self._verdict: bool | None = None
        """The library's, where its stopping rule ended the fit."""

    def report(self, log_prob: float) -> None:
        """Records a round. If verbose, prints its number, log-likelihood and gain to stderr."""
        self.iter += 1
        if self.verbose:
            gain = log_prob - self.history[-1] if self.history else math.nan
            print(f"{self.iter:>10} {log_prob:>16.8f} {gain:>+16.8f}", file=sys.stderr)
        self.history.append(log_prob)

    @property
    def converged(self) -> bool:
        """Whether a round gained less than `tol`. Running out of rounds does not count."""
        if self._verdict is not None:
            return self._verdict
        if self.tol is None or len(self.history) < 2:
            return False
        return bool(self.history[-1] - self.history[-2] < self.tol)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(history={list(self.history)}, iter={self.iter}, "
            f"n_iter={self.n_iter}, tol={self.tol}, verbose={self.verbose})"
        )
