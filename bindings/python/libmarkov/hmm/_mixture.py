"""GMMHMM, and its priors in the library's terms."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import integer
from .._arrays import Array, as_numbers
from .._errors import InvalidArgumentError
from .._model import Model
from ._base import BaseHMM, RandomState, Slot, pseudo_counts


class GMMHMM(BaseHMM):
    """A hidden Markov model whose states each emit a mixture of `n_mix` Gaussians.

    Attributes:
        weights_: States x components.
        means_: States x components x columns.
        covars_: With N states, M components and D columns: N x M for "spherical", N x M x D for
            "diag", N x D x D for "tied" and N x M x D x D for "full".
        n_features: The columns of `X`.
    """

    _FAMILY = "gaussian_mixture"
    _EMISSIONS = (
        Slot("m", "means_", "means"),
        Slot("c", "covars_", "covariances"),
        Slot("w", "weights_", "weights"),
    )

    weights_: Array
    means_: Array
    covars_: Array

    def __init__(
        self,
        n_components: int = 1,
        n_mix: int = 1,
        min_covar: float | None = None,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        weights_prior: ArrayLike = 1.0,
        means_prior: ArrayLike = 0.0,
        means_weight: ArrayLike = 0.0,
        covars_prior: ArrayLike | None = None,
        covars_weight: ArrayLike | None = None,
        algorithm: str = "viterbi",
        covariance_type: str = "diag",
        random_state: RandomState = None,
        n_iter: int | None = None,
        tol: float | None = None,
        verbose: bool = False,
        params: str = "stmcw",
        init_params: str = "stmcw",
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
        self.n_mix = n_mix
        self.min_covar = min_covar
        self.weights_prior = weights_prior
        self.means_prior = means_prior
        self.means_weight = means_weight
        self.covars_prior = covars_prior
        self.covars_weight = covars_weight
        self.covariance_type = covariance_type

    def _covariance(self) -> str:
        return self.covariance_type

    def _fit_options(self) -> dict[str, Any]:
        return {"components": self.n_mix, "variance_floor": self.min_covar}

    def _note_form(self, model: Model) -> None:
        if model.components != self.n_mix:
            raise InvalidArgumentError(
                f"weights_ has {model.components} columns, but n_mix is {self.n_mix}"
            )
        super()._note_form(model)

    def _spread(self, name: str, shape: tuple[int, ...], default: float = 0) -> Array:
        """An argument, broadcast to `shape`."""
        given = getattr(self, name)
        values = as_numbers(default if given is None else given, name).astype(np.float64)
        try:
            return np.broadcast_to(values, shape)
        except ValueError:
            raise InvalidArgumentError(
                f"{name} has shape {values.shape}, which does not broadcast to {shape}"
            ) from None

    def _covariance_prior(self, parts: tuple[int, int], columns: int) -> tuple[Array, Array]:
        """The scatter, and the rows that it stands for. An argument that is None adds nothing."""
        if self.covariance_type in ("full", "tied"):
            # An inverse Wishart: its scale and its degrees of freedom.
            is_tied = self.covariance_type == "tied"
            owners = parts[:1] if is_tied else parts
            base = columns + 1 + (self.n_mix if is_tied else 1)
            scatter = self._spread("covars_prior", (*owners, columns, columns))
            return scatter, self._spread("covars_weight", owners, -base) + base
        # An inverse gamma: its shape and its scale.
        if self.covariance_type == "spherical":
            shape = self._spread("covars_prior", parts, -1 - columns / 2)
            scale = self._spread("covars_weight", parts)
            return 2 * scale[..., None] / columns, (columns + 2 * (shape + 1)) / columns
        shape = self._spread("covars_prior", (*parts, columns), -1.5)
        if np.ptp(shape, axis=-1).any():
            raise InvalidArgumentError("covars_prior must be the same in each column")
        return 2 * self._spread("covars_weight", (*parts, columns)), 2 * shape[..., 0] + 3

    def _emission_priors(self, columns: int) -> dict[str, Array]:
        parts = (self.n_components, integer(self.n_mix, "n_mix", least=1))
        scatter, rows = self._covariance_prior(parts, columns)
        pull = self._spread("means_weight", parts)
        return {
            "weights": pseudo_counts(self._spread("weights_prior", parts), "weights_prior"),
            "means": self._spread("means_prior", (*parts, columns)),
            "means_weight": pull if self.covariance_type in ("full", "tied") else pull[..., None],
            "covariances_scatter": scatter,
            "covariances_weight": rows,
        }
