"""MultinomialHMM, and its trials."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, as_numbers
from .._errors import InvalidArgumentError
from ._base import BaseHMM, RandomState, Slot


class MultinomialHMM(BaseHMM):
    """A hidden Markov model that emits a row of counts, which add up to the row's trials.

    Attributes:
        emissionprob_: A row for each state and a column for each outcome.
        n_features: The columns of `X`.
    """

    _FAMILY = "multinomial"
    _EMISSIONS = (Slot("e", "emissionprob_", "probabilities"),)

    emissionprob_: Array
    _fitted_trials: Array | None = None

    def __init__(
        self,
        n_components: int = 1,
        n_trials: ArrayLike | None = None,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        algorithm: str = "viterbi",
        random_state: RandomState = None,
        n_iter: int | None = None,
        tol: float | None = None,
        verbose: bool = False,
        params: str = "ste",
        init_params: str = "ste",
        implementation: str = "log",
    ) -> None:
        super().__init__(
            n_components,
            startprob_prior,
            transmat_prior,
            algorithm,
            random_state,
            n_iter,
            tol,
            verbose,
            params,
            init_params,
            implementation,
        )
        self.n_trials = n_trials

    def fit(self, X: ArrayLike, lengths: ArrayLike | None = None) -> MultinomialHMM:
        """As for any estimator. If `n_trials` is set, the rows without gaps must add up to it."""
        rows = self._rows(X)
        totals = rows.sum(axis=tuple(range(1, rows.ndim)), dtype=np.float64).reshape(-1)
        is_whole = ~np.isnan(totals)
        if self.n_trials is not None:
            trials = as_numbers(self.n_trials, "n_trials").reshape(-1)
            if len(trials) not in (1, len(totals)):
                raise InvalidArgumentError(
                    f"n_trials has {len(trials)} entries, but X has {len(totals)} rows"
                )
            for row in np.flatnonzero(is_whole & (totals != trials))[:1]:
                raise InvalidArgumentError(
                    f"X[{row}] adds up to {totals[row]:g}, "
                    f"but n_trials is {trials[row % len(trials)]:g}"
                )
        super().fit(rows, lengths)
        distinct = np.unique(totals[is_whole])
        self._fitted_trials = distinct if len(distinct) == 1 else None
        return self

    def _emission_priors(self, columns: int) -> dict[str, Array]:
        return {}

    def _sample_options(self) -> dict[str, Any]:
        trials = self._fitted_trials if self.n_trials is None else self.n_trials
        if trials is None:
            raise InvalidArgumentError("n_trials must be set, for all the rows or for each")
        distinct = np.unique(as_numbers(trials, "n_trials"))
        return {"trials": distinct if len(distinct) == 1 else trials}
