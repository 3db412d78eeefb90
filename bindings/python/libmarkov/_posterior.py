"""More about the hidden path: several paths, transition counts and gradients."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import integer, seed_value
from ._arrays import Array, describe, output
from ._data import Observations
from ._inference import InferenceMethods, with_settings
from ._library import lib
from ._progress import ProgressOption
from ._results import Inference, Outcome


@dataclass(eq=False)
class BestPaths(Inference):
    """The result of Model.best_paths."""

    paths: Array
    """A row for each rank, holding that path of every sequence; -1 where a sequence has fewer."""
    log_probabilities: Array
    """A row for each rank and a column for each sequence; -inf where a sequence has fewer."""
    _outcome: Outcome = field(repr=False)


@dataclass(eq=False)
class SampledPaths(Inference):
    """The result of Model.sample_paths."""

    paths: Array
    """A row for each draw."""
    log_likelihood: float
    _outcome: Outcome = field(repr=False)


@dataclass(eq=False)
class TransitionCounts(Inference):
    """The result of Model.transition_counts."""

    counts: Array
    """Shaped like the model's transitions."""
    log_likelihood: float
    _outcome: Outcome = field(repr=False)


@dataclass(eq=False)
class EmissionGradient(Inference):
    """The result of Model.emission_gradient."""

    gradient: Array
    """A row for each step and a column for each state."""
    log_likelihood: float
    _outcome: Outcome = field(repr=False)


class PosteriorMethods(InferenceMethods):
    """The methods of Model that give them."""

    def best_paths(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        count: int,
        missing: float | str | None = None,
        allow_impossible: bool = False,
        progress: ProgressOption = None,
    ) -> BestPaths:
        """Gives each sequence's `count` most probable paths, or all if there are fewer.

        The first is that of `viterbi`. Later ties go by the last state, then the one before it.
        """
        given = self._input(observations, lengths, missing)
        paths = np.empty((integer(count, "count", least=1), given.rows), np.int64)
        scores = np.empty((count, given.sequences))
        arguments = (describe(paths), describe(scores))
        call = with_settings(lib.markov_best_paths, count)
        outcome = self._infer(call, given, arguments, allow_impossible, progress or False)
        found = np.isfinite(scores).any(axis=1).sum()
        return BestPaths(paths[:found], scores[:found], outcome)

    def sample_paths(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        count: int = 1,
        seed: int = 0,
        missing: float | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> SampledPaths:
        """Draws `count` independent paths, given the observations."""
        given = self._input(observations, lengths, missing)
        paths = output(out, (integer(count, "count", least=1), given.rows), np.int64, given.array)
        call = with_settings(lib.markov_sample_paths, count, seed_value(seed))
        outcome = self._infer(call, given, (describe(paths),), allow_impossible, progress or False)
        return SampledPaths(paths, outcome.total.value, outcome)

    def transition_counts(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        progress: ProgressOption = None,
    ) -> TransitionCounts:
        """Gives how often each transition is expected to have been taken, over all sequences."""
        given = self._input(observations, lengths, missing)
        counts = np.empty(self._shapes["transitions"])
        arguments = (describe(counts),)
        outcome = self._infer(lib.markov_transition_counts, given, arguments, False, progress)
        return TransitionCounts(counts, outcome.total.value, outcome)

    def emission_gradient(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: float | str | None = None,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> EmissionGradient:
        """Gives the log-likelihood's derivative by each step's log-density in each state.

        It is 0 where a state is impossible, and throughout an impossible sequence.
        """
        given = self._input(observations, lengths, missing)
        gradient = output(out, (given.rows, self.states), np.float64, given.array)
        arguments = (describe(gradient),)
        outcome = self._infer(lib.markov_emission_gradient, given, arguments, True, progress)
        return EmissionGradient(gradient, outcome.total.value, outcome)
