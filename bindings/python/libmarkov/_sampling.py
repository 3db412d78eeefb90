"""Drawing sequences from a model."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _generated as c
from ._arguments import integer, seed_value
from ._arrays import Array, as_lengths, as_numbers, describe, int64_pointer, output
from ._data import agreed_covariate_names
from ._description import Description
from ._distribution import FAMILIES_OF_INTEGERS
from ._errors import InvalidArgumentError
from ._labels import column_names_of
from ._library import lib
from ._progress import ProgressOption, Watch

_FAMILIES_WITHOUT_DRAWS = ("likelihood", "log_likelihood", "network")


@dataclass(eq=False)
class Sample:
    """The result of Model.sample."""

    values: Array
    """A row for each step. It has no columns for the likelihood families or a network."""
    states: Array


class SamplingMethods(Description):
    """The method of Model that draws."""

    def sample(
        self,
        rows: int | None = None,
        *,
        lengths: ArrayLike | None = None,
        covariates: ArrayLike | None = None,
        seed: int = 0,
        trials: ArrayLike | None = None,
        regressors: ArrayLike | None = None,
        dtype: DTypeLike | None = None,
        progress: ProgressOption = None,
    ) -> Sample:
        """Draws one sequence of `rows` steps, or a sequence for each of `lengths`.

        A seed gives the same draws on every device. The default `dtype` of the values is int64 for
        counts and symbols, and otherwise float64. `covariates` are as for a Data, and fix `rows`.
        A multinomial needs `trials`, for each row or for all. A regression needs its `regressors`
        for each row, which join the values.
        """
        watch = Watch(progress)
        options = watch.options(c.markov_sample_options, seed=seed_value(seed))
        if lengths is not None:
            counts = as_lengths(lengths)
            options.lengths, options.sequences = int64_pointer(counts), len(counts)
            rows = sum(counts[counts > 0].tolist()) if rows is None else rows
        if covariates is not None:
            agreed_covariate_names(column_names_of(covariates), self.covariate_names)
            covariates = np.atleast_1d(as_numbers(covariates, "covariates"))
            options.covariates = ctypes.pointer(describe(covariates))
            rows = len(covariates) if rows is None else rows
        conditions = {
            name: as_numbers(given, name)
            for name, given in dict(trials=trials, regressors=regressors).items()
            if given is not None
        }
        for name, array in conditions.items():
            setattr(options, name, ctypes.pointer(describe(array)))
        if rows is None:
            raise InvalidArgumentError("give the rows to draw, or their lengths")
        if dtype is None:
            is_discrete = FAMILIES_OF_INTEGERS.issuperset(self.family.split(","))
            dtype = np.int64 if is_discrete else np.float64
        columns = 0 if self.family in _FAMILIES_WITHOUT_DRAWS else self.columns
        values = output(None, (integer(rows, "rows", least=0), columns), dtype)
        states = np.empty(rows, np.int64)
        drawn = describe(values) if columns else None
        watch.finish(lib.markov_sample(self._handle, options, drawn, describe(states)))
        return Sample(values, states)
