"""The results of inference."""

from __future__ import annotations

import ctypes
import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _generated as c
from ._arrays import Array
from ._library import sized
from ._report import Report, read_report


class Outcome:
    """The outputs that every inference call has."""

    __slots__ = ("impossible_steps", "report", "scores", "total")

    def __init__(self, sequences: int, allow_impossible: bool) -> None:
        self.total = ctypes.c_double()
        self.report = sized(c.markov_report)
        self.scores = (ctypes.c_double * sequences)()
        self.impossible_steps = (ctypes.c_int64 * sequences)() if allow_impossible else None

    def each(self) -> c.markov_sequence_results:
        return sized(
            c.markov_sequence_results,
            sequences=len(self.scores),
            scores=self.scores,
            impossible_steps=self.impossible_steps,
        )

    def __getstate__(self) -> tuple[Any, ...]:
        steps = self.impossible_steps
        return self.total, self.report, self.scores[:], None if steps is None else steps[:]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.total, self.report, self.scores, self.impossible_steps = state


class Inference:
    """What every inference result has. It is read only on demand, to keep small calls quick."""

    _outcome: Outcome

    @property
    def scores(self) -> NDArray[np.float64]:
        """Each sequence's log-likelihood; from viterbi, its joint log-probability with the path."""
        return np.asarray(self._outcome.scores, np.float64)

    @property
    def impossible_steps(self) -> NDArray[np.int64]:
        """The step at which each sequence became impossible, or -1 if it did not."""
        steps = self._outcome.impossible_steps
        return np.full(len(self.scores), -1) if steps is None else np.asarray(steps, np.int64)

    @property
    def report(self) -> Report:
        """What ran."""
        return read_report(self._outcome.report)


class Score(float, Inference):
    """The log-likelihood summed over sequences: a float that also has the details."""

    _report: bytes

    @functools.cached_property
    def _outcome(self) -> Outcome:  # type: ignore[override]
        """A quick score has one possible sequence, and keeps only the bytes of its report."""
        outcome = Outcome(1, allow_impossible=False)
        outcome.scores[0] = self
        outcome.report = c.markov_report.from_buffer_copy(self._report)
        return outcome


def score_of(outcome: Outcome) -> Score:
    score = Score(outcome.total.value)
    score._outcome = outcome
    return score


@dataclass(eq=False)
class Posterior(Inference):
    """The result of Model.filter and Model.smooth."""

    probabilities: Array
    """A row for each step and a column for each state."""
    log_likelihood: float
    _outcome: Outcome = field(repr=False)


@dataclass(eq=False)
class Decoding(Inference):
    """The result of Model.viterbi."""

    path: Array
    log_probability: float
    """The joint log-probability of the path and the observations."""
    _outcome: Outcome = field(repr=False)
