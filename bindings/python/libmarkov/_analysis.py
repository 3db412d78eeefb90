"""The questions that a chain answers."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from . import _generated as c
from ._arguments import choice, count_or_default, flag, integer, real, real_or_default
from ._arrays import Array, describe, optional, output
from ._chain_results import (
    Absorption,
    Balance,
    Convergence,
    Hitting,
    Method,
    MixingTime,
    Solution,
    Spectrum,
    Stationary,
    Structure,
    Visits,
)
from ._errors import InvalidArgumentError
from ._library import Resource, lib, sized
from ._progress import ProgressOption, Watch
from ._report import name_of, read_struct
from ._states import State, States, Weights

_METHODS = {
    "auto": c.MARKOV_CONVERGE_AUTO,
    "elimination": c.MARKOV_CONVERGE_ELIMINATION,
    "iteration": c.MARKOV_CONVERGE_ITERATION,
}

_Solution = TypeVar("_Solution", bound=Solution)


class _Solve:
    """One native call that takes markov_converge_options."""

    def __init__(
        self,
        tolerance: float | None,
        max_steps: int | None,
        method: Method,
        progress: ProgressOption,
    ) -> None:
        self._watch = Watch(progress)
        self._options = self._watch.options(
            c.markov_converge_options,
            tolerance=real_or_default(tolerance),
            max_steps=count_or_default(max_steps, "max_steps"),
            method=choice(method, "method", _METHODS),
        )
        self._ending = sized(c.markov_converge_report)
        self._report = sized(c.markov_report)

    def run(
        self, call: Any, chain: Analysis, inputs: list[Array | None], outputs: list[Array | None]
    ) -> _Solve:
        self._states = chain._states
        arguments = [*map(optional, inputs), self._options, *map(optional, outputs)]
        self._watch.finish(call(chain._handle, *arguments, self._ending, self._report))
        return self

    def read(self, record: type[_Solution], **fields: object) -> _Solution:
        ran = name_of(self._ending.method, _METHODS)
        return read_struct(
            record, self._ending, method=ran, _report=self._report, _states=self._states, **fields
        )


class Analysis(Resource):
    """The methods of Chain that solve or search it.

    Those with a `method` use elimination where it is affordable. An iteration stops at an estimated
    error of `tolerance` (1e-10) or after `max_steps` (10,000) products. A `tolerance` that you give
    must also cover an elimination's rounding, of 2.2e-16 for each state.
    """

    _states: States

    def converge(
        self,
        start: Weights | None = None,
        *,
        tolerance: float | None = None,
        max_steps: int | None = None,
        method: Method = "auto",
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Convergence:
        """Finds the long-run (time-average) distribution from `start`, by default the uniform one.

        An iteration stops at an estimated L1 error of `tolerance` (1e-10) or after `max_steps`
        (10,000) products. Not converging is no error: look at `converged`.
        """
        weights = None if start is None else self._states.weights(start, "start")
        result = output(out, (self._states.count,), np.float64)
        solve = _Solve(tolerance, max_steps, method, progress)
        solve.run(lib.markov_converge, self, [weights], [result])
        return solve.read(Convergence, distribution=result)

    def classify(self, *, progress: ProgressOption = None) -> Structure:
        """Finds the communicating classes, the kinds of state and the periods."""
        count = self._states.count
        classes, periods = np.empty(count, np.int64), np.empty(count, np.int64)
        kinds = np.empty(count, np.int8)
        found = sized(c.markov_structure_report)
        outputs = describe(classes), describe(kinds), describe(periods)
        watch = Watch(progress)
        options = watch.options(c.markov_call_options)
        watch.finish(lib.markov_classify(self._handle, options, *outputs, found))
        return Structure(
            classes,
            periods,
            irreducible=found.classes == 1,
            periodic=bool(found.periodic),
            _closed_count=found.closed_classes,
            _kinds=kinds,
            _states=self._states,
        )

    def stationary(
        self,
        *,
        tolerance: float | None = None,
        max_steps: int | None = None,
        method: Method = "auto",
        progress: ProgressOption = None,
    ) -> Stationary:
        """Finds the stationary distribution of each closed class. The options are converge's."""
        result = np.empty(self._states.count)
        solve = _Solve(tolerance, max_steps, method, progress)
        solve.run(lib.markov_stationary, self, [], [result])
        return solve.read(Stationary, combined=result, _structure=self.classify())

    def absorption(
        self,
        *,
        probabilities: bool = True,
        tolerance: float | None = None,
        max_steps: int | None = None,
        method: Method = "auto",
        progress: ProgressOption = None,
    ) -> Absorption:
        """Finds where each state ends, and when. The options are converge's.

        `probabilities=False` leaves out that table, which has a column for each closed class.
        """
        structure, count = self.classify(), self._states.count
        shape = count, structure._closed_count
        table = np.empty(shape) if flag(probabilities, "probabilities") else None
        times = np.empty(count)
        solve = _Solve(tolerance, max_steps, method, progress)
        solve.run(lib.markov_absorption, self, [], [table, times])
        return solve.read(Absorption, probabilities=table, times=times, _structure=structure)

    def hitting(
        self,
        targets: State | Iterable[State],
        avoided: State | Iterable[State] | None = None,
        *,
        tolerance: float | None = None,
        max_steps: int | None = None,
        method: Method = "auto",
        progress: ProgressOption = None,
    ) -> Hitting:
        """Finds whether and when each state reaches one of `targets`. The options are converge's.

        A state in `avoided` ends the attempt, which makes the probabilities a committor.
        """
        wanted = self._states.find_all(targets, "targets")
        unwanted = None if avoided is None else self._states.find_all(avoided, "avoided")
        probabilities, times = np.empty(self._states.count), np.empty(self._states.count)
        solve = _Solve(tolerance, max_steps, method, progress)
        solve.run(lib.markov_hitting, self, [wanted, unwanted], [probabilities, times])
        return solve.read(Hitting, probabilities=probabilities, times=times)

    def visits(
        self,
        start: Weights | None = None,
        *,
        tolerance: float | None = None,
        max_steps: int | None = None,
        method: Method = "auto",
        progress: ProgressOption = None,
    ) -> Visits:
        """Finds the mean visits to each state, the start included. The options are converge's.

        Without `start` there is a row for each state, and the transient rows and columns are the
        fundamental matrix.
        """
        states = self._states
        weights = np.eye(states.count) if start is None else states.weights(start, "start")
        result = np.empty(weights.shape)
        solve = _Solve(tolerance, max_steps, method, progress)
        solve.run(lib.markov_visits, self, [weights], [result])
        return solve.read(Visits, visits=result)

    def passage_times(self, *, out: Array | None = None, progress: ProgressOption = None) -> Array:
        """The mean first-passage times from the row's state to the column's.

        They are 0 on the diagonal, and infinite where arrival is not certain.
        """
        times = output(out, (self._states.count,) * 2, np.float64)
        watch = Watch(progress)
        options = watch.options(c.markov_call_options)
        watch.finish(lib.markov_passage_times(self._handle, options, describe(times)))
        return times

    def eigenvalues(
        self,
        count: int | None = None,
        *,
        tolerance: float | None = None,
        max_steps: int | None = None,
        progress: ProgressOption = None,
    ) -> Spectrum:
        """Finds the `count` eigenvalues of largest modulus, by default up to 6, and the gap.

        An iteration stops at a residual of `tolerance` (1e-10) or after `max_steps` (10,000)
        products. Not converging is no error: look at `converged`.
        """
        most = self._states.count
        count = min(6, most) if count is None else integer(count, "count", 1, most)
        values = np.empty(count, np.complex128)
        watch = Watch(progress)
        options = watch.options(
            c.markov_spectrum_options,
            tolerance=real_or_default(tolerance),
            max_steps=count_or_default(max_steps, "max_steps"),
        )
        parts = describe(values.view(np.float64).reshape(count, 2))
        found, report = sized(c.markov_spectrum_report), sized(c.markov_report)
        watch.finish(lib.markov_eigenvalues(self._handle, count, options, parts, found, report))
        return read_struct(Spectrum, found, values=values, _report=report)

    def reversibility(
        self, tolerance: float | None = None, *, progress: ProgressOption = None
    ) -> Balance:
        """Tests detailed balance in every closed class, to a relative `tolerance` (1e-9)."""
        watch, found = Watch(progress), sized(c.markov_balance_report)
        options = watch.options(c.markov_call_options)
        watch.finish(
            lib.markov_reversibility(self._handle, real_or_default(tolerance), options, found)
        )
        pair = np.array([found.source, found.target])
        source, target = (None, None) if found.source < 0 else self._states.listed(pair)
        return Balance(bool(found.reversible), found.imbalance, source, target)

    def mixing_time(
        self, threshold: float = 0.25, *, progress: ProgressOption = None
    ) -> MixingTime:
        """The fewest steps that take every state to within `threshold` of stationarity.

        The distance is total variation. The result is infinite if no number of steps does. The call
        holds dense powers of the matrix.
        """
        if real(threshold, "threshold") == 0:
            raise InvalidArgumentError("threshold is 0, but must be above 0")
        watch, steps, report = Watch(progress), ctypes.c_double(), sized(c.markov_report)
        options = watch.options(c.markov_call_options)
        watch.finish(lib.markov_mixing_time(self._handle, threshold, options, steps, report))
        time = MixingTime(steps.value)
        time._report = report
        return time
