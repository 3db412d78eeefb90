"""An estimator's fit, as calls of libmarkov.fit. All names here are the library's."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Array
from .._data import Data
from .._errors import ImpossibleError
from .._fit import Fit, fit
from .._model import Model
from .._progress import Progress
from ._monitor import ConvergenceMonitor

_MOST_ROUNDS = 10_000
_TRIAL_ROUNDS = 30


class _Listener:
    """Reports the log-likelihood that a round began with, once that round has been taken."""

    def __init__(self, monitor: ConvergenceMonitor, first_round: int) -> None:
        self._monitor = monitor
        self._first_round = first_round
        self._latest: Progress | None = None

    def __call__(self, progress: Progress) -> None:
        if progress.round < self._first_round or math.isnan(progress.log_likelihood):
            return
        if self._latest is not None and progress.round != self._latest.round:
            self._monitor.report(self._latest.log_likelihood)
        self._latest = progress


def _tolerance(tol: float | None) -> float | None:
    """The library takes only finite ones, and runs all rounds for a negative one."""
    return None if tol is None else min(max(tol, -1.0), sys.float_info.max)


@dataclass
class Training:
    """What the calls of one fit have in common."""

    data: Data
    states: int
    family: str
    covariance: str | None
    emissions: list[str]
    """The names of the family's parameters."""
    fixed: list[str]
    priors: dict[str, Array]
    seed: int
    options: dict[str, Any]
    """Further arguments of libmarkov.fit."""

    def run(self, given: dict[str, Array], monitor: ConvergenceMonitor) -> Model:
        """Fits from the `given` parameters, and finds starting values for the others."""
        monitor.history.clear()
        monitor.iter = 0
        monitor._verdict = None
        is_stock = type(monitor) is ConvergenceMonitor
        if is_stock and not given and set(self.fixed) <= {"initial"} and monitor.n_iter != 0:
            return self._search(monitor)
        model = self._start(given)
        limit = _MOST_ROUNDS if monitor.n_iter is None else monitor.n_iter
        # Where the library's rule cannot outlast the monitor's, one call takes most of the rounds.
        has_priors = any(values.any() for values in self.priors.values())
        if is_stock and limit > 0 and (not has_priors or monitor.tol in (None, -math.inf)):
            result = self._advance(model, limit, monitor)
            model = result.model
            if monitor.tol is None:
                monitor._verdict = result.converged
        while monitor.iter < limit and not (monitor.history and monitor.converged):
            model = self._advance(model, 1, monitor).model
        return model

    def _fit(self, states: int, **options: Any) -> Fit:
        return fit(
            self.data,
            states,
            family=self.family,
            covariance=self.covariance,
            seed=self.seed,
            **self.options,
            **options,
        )

    def _continue(self, start: Model, **options: Any) -> Fit:
        return self._fit(self.states, start=start, fixed=self.fixed, priors=self.priors, **options)

    def _advance(self, start: Model, rounds: int, monitor: ConvergenceMonitor) -> Fit:
        return self._continue(
            start,
            max_rounds=rounds,
            tolerance=_tolerance(monitor.tol) if rounds > 1 else None,
            progress=_Listener(monitor, first_round=0),
        )

    def _search(self, monitor: ConvergenceMonitor) -> Model:
        result = self._fit(
            self.states,
            initial="uniform" if self.fixed else "free",
            priors=self.priors,
            max_rounds=monitor.n_iter,
            tolerance=_tolerance(monitor.tol),
            progress=_Listener(monitor, first_round=1),
        )
        monitor.report(result.log_likelihood)
        monitor.iter, monitor._verdict = result.rounds, result.converged
        return result.model

    def _start(self, given: dict[str, Array]) -> Model:
        given = {"transitions": np.full((self.states, self.states), 1 / self.states), **given}

        def completed(emissions: dict[str, Array]) -> Model:
            parameters: dict[str, Any] = emissions | given
            return Model(self.family, covariance=self.covariance, **parameters)

        if all(name in given for name in self.emissions):
            return completed({})
        pooled = completed(self._rearranged(self._fit(1).model, [0] * self.states))
        if self.emissions[0] in given:
            return pooled
        # A given chain may suit the states in order of level, or in order of time.
        found = self._fit(self.states, priors=self.priors).model
        by_level = list(range(self.states))
        visited, first_rows = np.unique(found.viterbi(self.data).path, return_index=True)
        by_time = list(dict.fromkeys([*visited[first_rows.argsort()].tolist(), *by_level]))
        starts = [completed(self._rearranged(found, order)) for order in (by_level, by_time)]
        return max([*starts, pooled], key=self._promise)

    def _rearranged(self, model: Model, states: list[int]) -> dict[str, Array]:
        """The emission parameters of some of the model's states."""
        shared = "covariances" if (self.family, self.covariance) == ("gaussian", "tied") else None
        return {
            name: model[name] if name == shared else model[name][states] for name in self.emissions
        }

    def _promise(self, start: Model) -> float:
        try:
            return self._continue(start, max_rounds=_TRIAL_ROUNDS).log_likelihood
        except ImpossibleError:
            return -math.inf
