"""The estimators, and their priors in the library's terms."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, as_numbers
from .._errors import InvalidArgumentError
from .._model import Model
from ._base import BaseHMM, RandomState, Slot, pseudo_counts


def _prior(estimator: BaseHMM, name: str, columns: int | None, rank: int = 2) -> Array:
    """Reads an argument. A vector with an entry for each state, and not each column, stands up."""
    values = as_numbers(getattr(estimator, name), name)
    if values.shape == (estimator.n_components,) and len(values) != columns:
        return values.reshape(-1, *[1] * (rank - 1))
    return values


class GaussianHMM(BaseHMM):
    """A hidden Markov model with Gaussian emissions.

    Attributes:
        means_: A row for each state.
        n_features: The columns of `X`.
    """

    _FAMILY = "gaussian"
    _EMISSIONS = (Slot("m", "means_", "means"), Slot("c", "_covars_", "covariances"))

    means_: Array

    def __init__(
        self,
        n_components: int = 1,
        covariance_type: str = "diag",
        min_covar: float | None = None,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        means_prior: ArrayLike = 0,
        means_weight: ArrayLike = 0,
        covars_prior: ArrayLike = 0,
        covars_weight: ArrayLike = 1,
        algorithm: str = "viterbi",
        random_state: RandomState = None,
        n_iter: int | None = None,
        tol: float | None = None,
        verbose: bool = False,
        params: str = "stmc",
        init_params: str = "stmc",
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
        self.covariance_type = covariance_type
        self.min_covar = min_covar
        self.means_prior = means_prior
        self.means_weight = means_weight
        self.covars_prior = covars_prior
        self.covars_weight = covars_weight

    @property
    def covars_(self) -> Array:
        """Reads as a full matrix for each state, and is set in the shape of `covariance_type`.

        With N states and D columns that is N for "spherical", N x D for "diag", D x D for "tied"
        and N x D x D for "full".
        """
        if not hasattr(self, "_covars_"):
            raise AttributeError(f"this {type(self).__name__} has no covars_ yet")
        values, states = self._covars_, self.n_components
        if self.covariance_type == "full":
            return values
        if self.covariance_type == "tied":
            return np.tile(values, (states, 1, 1))
        variances = values.reshape(states, -1, 1)
        is_spherical = self.covariance_type == "spherical"
        columns = np.size(self.means_) // states if is_spherical else variances.shape[1]
        return variances * np.eye(columns)

    @covars_.setter
    def covars_(self, values: ArrayLike) -> None:
        self._covars_ = as_numbers(values, "covars_").copy()

    def _covariance(self) -> str:
        return self.covariance_type

    def _fit_options(self) -> dict[str, Any]:
        return {"variance_floor": self.min_covar}

    def _emission_priors(self, columns: int) -> dict[str, Array]:
        # A weight or a matrix has no entry for each column.
        has_matrices = self.covariance_type in ("full", "tied")
        entries = None if has_matrices else columns
        scatter = as_numbers(self.covars_prior, "covars_prior")
        if self.covariance_type != "tied":
            scatter = _prior(self, "covars_prior", entries, rank=3 if has_matrices else 2)
        # The first row of the weight, or for a matrix the first for each column, does not count.
        weight = as_numbers(self.covars_weight, "covars_weight").astype(np.float64)
        return {
            "means": _prior(self, "means_prior", columns),
            "means_weight": _prior(self, "means_weight", entries),
            "covariances_scatter": scatter,
            "covariances_weight": np.maximum(weight - (columns if has_matrices else 1), 0),
        }


class CategoricalHMM(BaseHMM):
    """A hidden Markov model that emits one column of symbols, numbered from 0.

    Attributes:
        emissionprob_: A row for each state and a column for each symbol.
        n_features: The number of symbols. If None, it is set from the data or `emissionprob_`.
    """

    _FAMILY = "categorical"
    _EMISSIONS = (Slot("e", "emissionprob_", "probabilities"),)

    emissionprob_: Array

    def __init__(
        self,
        n_components: int = 1,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        *,
        emissionprob_prior: ArrayLike = 1.0,
        n_features: int | None = None,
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
        self.emissionprob_prior = emissionprob_prior
        self.n_features = n_features

    def _fit_options(self) -> dict[str, Any]:
        return {"symbols": self.n_features}

    def _rows(self, X: ArrayLike) -> Array:
        rows = super()._rows(X)
        return rows.T if rows.ndim == 2 and len(rows) == 1 else rows

    def _note_form(self, model: Model) -> None:
        if self.n_features not in (None, model.symbols):
            raise InvalidArgumentError(
                f"emissionprob_ has {model.symbols} columns, but n_features is {self.n_features}"
            )
        self.n_features = model.symbols

    def _emission_priors(self, columns: int) -> dict[str, Array]:
        return {"probabilities": pseudo_counts(self.emissionprob_prior, "emissionprob_prior")}


class PoissonHMM(BaseHMM):
    """A hidden Markov model that emits counts, independent across columns.

    Attributes:
        lambdas_: The rates, with a row for each state.
        n_features: The columns of `X`.
    """

    _FAMILY = "poisson"
    _EMISSIONS = (Slot("l", "lambdas_", "rates"),)

    lambdas_: Array

    def __init__(
        self,
        n_components: int = 1,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        lambdas_prior: ArrayLike = 0.0,
        lambdas_weight: ArrayLike = 0.0,
        algorithm: str = "viterbi",
        random_state: RandomState = None,
        n_iter: int | None = None,
        tol: float | None = None,
        verbose: bool = False,
        params: str = "stl",
        init_params: str = "stl",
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
        self.lambdas_prior = lambdas_prior
        self.lambdas_weight = lambdas_weight

    def _emission_priors(self, columns: int) -> dict[str, Array]:
        # hmmlearn weighs this prior against all the rows, and not against a state's own.
        return {
            "rates_shared_total": _prior(self, "lambdas_prior", columns),
            "rates_shared_weight": _prior(self, "lambdas_weight", columns),
        }
