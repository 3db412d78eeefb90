"""Hidden Markov models: making one, and reading its parameters."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import text
from ._arrays import Parameters, describe
from ._engine import Engine
from ._fields import name_fields
from ._forecast import ForecastMethods
from ._html import model_html
from ._labels import as_column_names
from ._library import Handle, check, lib, sized
from ._network import Network
from ._posterior import PosteriorMethods
from ._sampling import SamplingMethods
from ._sparse import STARTS, TARGETS, SparseMatrix, csr_array, expanded
from ._standard_errors import StandardErrorMethods
from ._stored import StoredCalls


class Model(ForecastMethods, PosteriorMethods, StandardErrorMethods, SamplingMethods):
    """An immutable hidden Markov model.

    Its parameters are `transitions`, `initial` (uniform if left out) and those of its family:

    - "gaussian": `means` and `covariances`, with a `covariance` of "full" (the default), "diag",
      "spherical" or "tied".
    - "poisson": `rates`.
    - "categorical": `probabilities`.
    - "gaussian_mixture": `weights`, `means` and `covariances`, for each state and component.
    - "multinomial": `probabilities`, for a row of counts.
    - "regression": `intercepts`, `variances`, and either or both of `coefficients` and
      `lag_coefficients`, for a response and then its regressors. `covariance` may be "tied".
    - "network": the `parameters` of a Network with these `layers`, the `state_priors` under which
      it was trained, and its `window` of earlier and later rows. See fit_hybrid.
    - "likelihood" and "log_likelihood": none. The observations have a column for each state.
    - A scalar family such as "gamma", or a list with one for each column such as "gamma,von_mises":
      see docs/distributions.md.

    The transitions vary in time, with the `covariates` of a Data, if `transitions` holds several
    matrices to choose from or if there are `transition_slopes`.

    A SciPy sparse matrix of `transitions` makes a model that `is_sparse`.

    Inference takes rows of observations, where `lengths` counts the rows of each sequence, and NaN,
    None or the value `missing` marks a gap. A sequence of probability zero scores -inf. The other
    calls raise ImpossibleError for it, or with `allow_impossible` fill its rows with NaN or -1.
    """

    _calls = StoredCalls(
        lib.markov_model_destroy,
        lib.markov_model_save,
        lib.markov_model_load,
        lib.markov_model_to_json,
        lib.markov_model_from_json,
    )

    def __init__(
        self,
        family: str,
        *,
        covariance: str | None = None,
        layers: str | None = None,
        normalise: bool = False,
        column_names: Iterable[str] | None = None,
        symbol_names: Iterable[str] | None = None,
        covariate_names: Iterable[str] | None = None,
        engine: Engine | None = None,
        **parameters: ArrayLike | SparseMatrix | None,
    ) -> None:
        given = Parameters(expanded(parameters))
        spec = sized(
            c.markov_model_spec,
            family=text(family, "family"),
            covariance=text(covariance, "covariance"),
            layers=text(layers, "layers"),
            parameters=given.structs,
            parameter_count=given.count,
            normalise=bool(normalise),
            **name_fields(
                as_column_names(column_names), symbol_names, as_column_names(covariate_names)
            ),
        )
        self._create(lib.markov_model_create, spec, engine)

    @property
    def is_sparse(self) -> bool:
        """Whether only some entries of the transitions are stored."""
        return STARTS in self._shapes

    @overload
    def __getitem__(self, name: Literal["transitions"]) -> Any: ...
    @overload
    def __getitem__(self, name: str) -> NDArray[np.float64]: ...
    def __getitem__(self, name: str) -> Any:
        """A copy of the parameter `name`. Sparse transitions are a SciPy csr_array."""
        if name == "transitions" and self.is_sparse:
            return csr_array(*map(self._array, (name, STARTS, TARGETS)))
        return self._array(name)

    def _array(self, name: str) -> NDArray[np.float64]:
        values = np.empty(self._shapes.get(name, ()))
        check(lib.markov_model_get(self._handle, text(name, "name"), describe(values)))
        return values

    @property
    def parameters(self) -> dict[str, NDArray[np.float64]]:
        """A copy of every parameter, by name. Sparse transitions are their three vectors."""
        return {name: self._array(name) for name in self._shapes}

    @property
    def network(self) -> Network:
        """A copy of the network in a model of the family "network"."""
        handle = Handle(lib.markov_network_destroy)
        check(lib.markov_model_network(self._handle, handle.address))
        return Network._from_handle(handle, self._engine)

    def replace(self, **parameters: ArrayLike | SparseMatrix) -> Model:
        """Makes a new model like this one, with some parameters replaced."""
        given = Parameters(expanded(parameters))
        handle = Handle(lib.markov_model_destroy)
        check(lib.markov_model_set(self._handle, given.structs, given.count, handle.address))
        return self._from_handle(handle, self._engine)

    def __repr__(self) -> str:
        return f"<Model: {self.family}, {self.states} states, {self.columns} columns>"

    def _repr_html_(self) -> str:
        return model_html(self)
