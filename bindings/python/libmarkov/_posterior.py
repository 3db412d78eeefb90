"""A model's further answers: several paths, transition counts, gradients and standard errors."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import choice, integer, seed_value, text
from ._arrays import Array, describe, output
from ._data import Input, Observations, agreed_covariate_names
from ._library import lib, sized
from ._progress import ProgressOption, Watch
from ._report import Reported, read_struct
from ._results import Inference, Outcome

if TYPE_CHECKING:
    from ._model import Model

Initial = Literal["free", "uniform", "stationary"]
_INITIALS = {
    "free": c.MARKOV_INITIAL_FREE,
    "uniform": c.MARKOV_INITIAL_UNIFORM,
    "stationary": c.MARKOV_INITIAL_STATIONARY,
}
_ESTIMATES = {
    c.MARKOV_ENTRY_REGULAR: "regular",
    c.MARKOV_ENTRY_FIXED: "fixed",
    c.MARKOV_ENTRY_BOUNDARY: "boundary",
    c.MARKOV_ENTRY_UNDETERMINED: "undetermined",
}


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


@dataclass(eq=False)
class StandardErrors(Reported):
    """The result of Model.standard_errors. Indexing it by name gives a parameter's errors."""

    errors: dict[str, NDArray[np.float64]]
    estimates: dict[str, NDArray[np.str_]]
    """Each entry is "regular", "fixed" (error 0), "boundary" (NaN) or "undetermined" (inf)."""
    log_likelihood: float
    boundary_entries: int
    undetermined_entries: int
    distance_to_maximum: float
    """In standard errors. Doubt them if it passes about 0.1."""
    _report: c.markov_report = field(repr=False)

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        return self.errors[name]


def constraint_fields(fixed: str | Iterable[str], initial: Initial) -> dict[str, Any]:
    """The fields that markov_fit_options and markov_standard_error_options share."""
    return dict(
        fixed=text(fixed if isinstance(fixed, str) else ",".join(fixed), "fixed"),
        initial=choice(initial, "initial", _INITIALS),
    )


def with_settings(call: Any, *settings: int) -> Any:
    """Gives an inference call the arguments that it takes after its observations."""
    return lambda model, observations, *rest: call(model, observations, *settings, *rest)


class PosteriorMethods:
    """A part of Model."""

    def _with_input(
        self, observations: Observations, lengths: ArrayLike | None, missing: int | str | None
    ) -> tuple[Model, Input]:
        model = cast("Model", self)
        return model, Input(observations, lengths, missing, model.column_names, model.symbol_names)

    def best_paths(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        count: int,
        missing: int | str | None = None,
        allow_impossible: bool = False,
        progress: ProgressOption = None,
    ) -> BestPaths:
        """Gives each sequence's `count` most probable paths, or all if there are fewer.

        The first is that of `viterbi`. Later ties go by the last state, then the one before it.
        """
        model, given = self._with_input(observations, lengths, missing)
        paths = np.empty((integer(count, "count", least=1), given.rows), np.int64)
        scores = np.empty((count, given.sequences))
        arguments = (describe(paths), describe(scores))
        call = with_settings(lib.markov_best_paths, count)
        outcome = model._infer(call, given, arguments, allow_impossible, progress or False)
        found = np.isfinite(scores).any(axis=1).sum()
        return BestPaths(paths[:found], scores[:found], outcome)

    def sample_paths(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        count: int = 1,
        seed: int = 0,
        missing: int | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> SampledPaths:
        """Draws `count` independent paths, given the observations."""
        model, given = self._with_input(observations, lengths, missing)
        paths = output(out, (integer(count, "count", least=1), given.rows), np.int64, given.array)
        call = with_settings(lib.markov_sample_paths, count, seed_value(seed))
        outcome = model._infer(call, given, (describe(paths),), allow_impossible, progress or False)
        return SampledPaths(paths, outcome.total.value, outcome)

    def transition_counts(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: int | str | None = None,
        progress: ProgressOption = None,
    ) -> TransitionCounts:
        """Gives how often each transition is expected to have been taken, over all sequences."""
        model, given = self._with_input(observations, lengths, missing)
        counts = np.empty(model._shapes["transitions"])
        arguments = (describe(counts),)
        outcome = model._infer(lib.markov_transition_counts, given, arguments, False, progress)
        return TransitionCounts(counts, outcome.total.value, outcome)

    def emission_gradient(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: int | str | None = None,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> EmissionGradient:
        """Gives the log-likelihood's derivative by each step's log-density in each state.

        It is 0 where a state is impossible, and throughout an impossible sequence.
        """
        model, given = self._with_input(observations, lengths, missing)
        gradient = output(out, (given.rows, model.states), np.float64, given.array)
        arguments = (describe(gradient),)
        outcome = model._infer(lib.markov_emission_gradient, given, arguments, True, progress)
        return EmissionGradient(gradient, outcome.total.value, outcome)

    def standard_errors(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: int | str | None = None,
        fixed: str | Iterable[str] = (),
        initial: Initial = "free",
        progress: ProgressOption = None,
    ) -> StandardErrors:
        """Gives the errors of a model that was fitted to these observations.

        `fixed` and `initial` must be as they were in the fit.
        """
        model, given = self._with_input(observations, lengths, missing)
        if model.covariate_names:
            agreed_covariate_names(given.covariate_names, model.covariate_names)
        ends = np.cumsum([math.prod(shape) for shape in model._shapes.values()])
        errors, codes = np.empty(ends[-1]), np.empty(ends[-1], np.int8)
        summary, report = sized(c.markov_standard_error_report), sized(c.markov_report)
        watch = Watch(progress)
        options = watch.options(
            c.markov_standard_error_options, **constraint_fields(fixed, initial)
        )
        outputs = describe(errors), describe(codes), summary, report
        watch.finish(lib.markov_standard_errors(model._handle, given.struct, options, *outputs))

        def by_name(values: Array) -> dict[str, Array]:
            parts = zip(model._shapes.items(), np.split(values, ends[:-1]), strict=True)
            return {name: part.reshape(shape) for (name, shape), part in parts}

        estimates = by_name(np.array([_ESTIMATES[code] for code in codes.tolist()]))
        return read_struct(
            StandardErrors, summary, errors=by_name(errors), estimates=estimates, _report=report
        )
