"""Scoring, filtering, smoothing and decoding."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _generated as c
from ._arrays import Array, describe, output
from ._data import Input, Observations, agreed_covariate_names
from ._description import Description
from ._executor import Executor, preparing
from ._library import check, lib
from ._progress import ProgressOption, Watch
from ._quick import quick_score
from ._results import Decoding, Outcome, Posterior, Score, score_of


def with_settings(call: Any, *settings: int) -> Any:
    """Gives an inference call the arguments that it takes after its observations."""
    return lambda model, observations, *rest: call(model, observations, *settings, *rest)


class InferenceMethods(Description):
    """The methods of Model that run the recursion over observations."""

    def score(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> Score:
        """Gives the log-likelihood, summed over sequences.

        With an `executor`, each rank gives the same model and its own sequences. The total is that
        of all ranks, and the details are this rank's.
        """
        if executor is not None:
            return self._score_together(executor, observations, lengths, missing, progress)
        if type(observations) is np.ndarray and missing is None and progress is None:
            quick = quick_score(self._handle, observations, lengths, self._quick_rows)
            if quick is not None:
                return quick
        given = self._input(observations, lengths, missing)
        return score_of(self._infer(lib.markov_score, given, (), True, progress))

    def _score_together(
        self,
        executor: Executor,
        observations: Observations,
        lengths: ArrayLike | None,
        missing: float | str | None,
        progress: ProgressOption,
    ) -> Score:
        with preparing(executor) as group:
            handle, watch = self._handle, Watch(progress)
            given = self._input(observations, lengths, missing)
            outcome = Outcome(given.sequences, allow_impossible=True)
        rest = watch.options(c.markov_call_options), outcome.total, outcome.each(), outcome.report
        watch.finish(lib.markov_executor_score(group, handle, given.struct, *rest))
        return score_of(outcome)

    def filter(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Posterior:
        """Gives each step's state probabilities given the observations up to it."""
        given = self._input(observations, lengths, missing)
        return self._posterior(lib.markov_filter, given, allow_impossible, out, progress)

    def smooth(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Posterior:
        """Gives each step's state probabilities given its whole sequence."""
        given = self._input(observations, lengths, missing)
        return self._posterior(lib.markov_smooth, given, allow_impossible, out, progress)

    def viterbi(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Decoding:
        """Gives the most probable state path. Computed ties go to the lowest state."""
        given = self._input(observations, lengths, missing)
        path = output(out, (given.rows,), np.int64, given.array)
        rows = (describe(path),)
        outcome = self._infer(lib.markov_viterbi, given, rows, allow_impossible, progress)
        return Decoding(path, outcome.total.value, outcome)

    def _posterior(
        self,
        call: Any,
        given: Input,
        allow_impossible: bool,
        out: Array | None,
        progress: ProgressOption,
    ) -> Posterior:
        probabilities = output(out, (given.rows, self.states), np.float64, given.array)
        outcome = self._infer(call, given, (describe(probabilities),), allow_impossible, progress)
        return Posterior(probabilities, outcome.total.value, outcome)

    def _input(
        self, observations: Observations, lengths: ArrayLike | None, missing: float | str | None
    ) -> Input:
        given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
        if self.covariate_names:
            agreed_covariate_names(given.covariate_names, self.covariate_names)
        return given

    def _infer(
        self,
        call: Any,
        given: Input,
        rows: tuple[ctypes.Structure, ...],
        allow_impossible: bool,
        progress: ProgressOption,
    ) -> Outcome:
        outcome = Outcome(given.sequences, allow_impossible)
        is_brief = progress is None and given.rows <= self._quick_rows
        watch = None if is_brief else Watch(progress)
        status = call(
            self._handle,
            given.struct,
            watch and watch.options(c.markov_call_options),
            *rows,
            outcome.total,
            outcome.each(),
            outcome.report,
        )
        (watch.finish if watch else check)(status)
        return outcome
