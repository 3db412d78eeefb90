"""Distributions of one number, over whole arrays."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _generated as c
from ._arguments import integer, seed_value, text
from ._arrays import Array, Parameters, as_numbers, describe, output
from ._engine import Engine, engine_handle
from ._errors import InvalidArgumentError
from ._library import lib, sized
from ._progress import ProgressOption, Watch

FAMILIES_OF_INTEGERS = frozenset(
    {"bernoulli", "categorical", "multinomial", "negative_binomial", "poisson"}
)


class Distribution:
    """A scalar family, with parameters named as in a Model. "uniform" has `lows` and `highs`.

    Parameters and values broadcast against each other. A value outside the support has a
    log-density of -inf, and a result is NaN only where its value is.
    """

    family: str

    def __init__(
        self, family: str, *, engine: Engine | None = None, **parameters: ArrayLike
    ) -> None:
        self.family = family
        self._engine = engine
        self._parameters = {
            name: as_numbers(value, name).copy() for name, value in parameters.items()
        }

    def log_density(
        self, values: ArrayLike, *, out: Array | None = None, progress: ProgressOption = None
    ) -> Array:
        """For counts, the log-probability."""
        return self._evaluate(c.MARKOV_QUANTITY_LOG_DENSITY, values, out, progress)

    def density(
        self, values: ArrayLike, *, out: Array | None = None, progress: ProgressOption = None
    ) -> Array:
        """For counts, the probability."""
        return self._evaluate(c.MARKOV_QUANTITY_DENSITY, values, out, progress)

    def cdf(
        self, values: ArrayLike, *, out: Array | None = None, progress: ProgressOption = None
    ) -> Array:
        """The probability of each value or less."""
        return self._evaluate(c.MARKOV_QUANTITY_CDF, values, out, progress)

    def survival(
        self, values: ArrayLike, *, out: Array | None = None, progress: ProgressOption = None
    ) -> Array:
        """1 - cdf, but accurate in the far upper tail."""
        return self._evaluate(c.MARKOV_QUANTITY_SURVIVAL, values, out, progress)

    def sample(
        self,
        shape: int | Iterable[int] | None = None,
        *,
        seed: int = 0,
        dtype: DTypeLike | None = None,
        progress: ProgressOption = None,
    ) -> Array:
        """Draws an array, by default shaped like the parameters: int64 for counts, else float64."""
        if shape is None:
            shape = self._shape_with()
        listed = shape if isinstance(shape, Iterable) else (shape,)
        extents = tuple(integer(extent, "shape", least=0) for extent in listed)
        if dtype is None:
            dtype = np.int64 if self.family in FAMILIES_OF_INTEGERS else np.float64
        draws = output(None, extents, dtype)
        given, watch = Parameters(self._parameters), Watch(progress)
        status = lib.markov_distribution_sample(
            engine_handle(self._engine),
            self._struct(given),
            seed_value(seed),
            watch.options(c.markov_call_options),
            describe(draws),
        )
        watch.finish(status)
        return draws

    def __repr__(self) -> str:
        return f"<Distribution: {self.family}>"

    def _evaluate(
        self, quantity: int, values: ArrayLike, out: Array | None, progress: ProgressOption
    ) -> Array:
        points = as_numbers(values, "values")
        results = output(out, self._shape_with(values=points), np.float64)
        given, watch = Parameters(self._parameters), Watch(progress)
        status = lib.markov_distribution_evaluate(
            engine_handle(self._engine),
            self._struct(given),
            quantity,
            describe(points),
            watch.options(c.markov_call_options),
            describe(results),
        )
        watch.finish(status)
        return results

    def _shape_with(self, **others: Array) -> tuple[int, ...]:
        shapes = {name: array.shape for name, array in (self._parameters | others).items()}
        try:
            return np.broadcast_shapes(*shapes.values())
        except ValueError:
            raise InvalidArgumentError(f"these shapes do not broadcast: {shapes}") from None

    def _struct(self, given: Parameters) -> c.markov_distribution:
        return sized(
            c.markov_distribution,
            family=text(self.family, "family"),
            parameters=given.structs,
            parameter_count=given.count,
        )
