"""What a model says of itself."""

from __future__ import annotations

from . import _generated as c
from ._labels import Names
from ._library import Handle, check, lib, sized
from ._quick import most_quick_rows
from ._stored import Stored


class Description(Stored):
    """The attributes of a Model, on which its groups of methods are built."""

    family: str
    covariance: str | None
    layers: str | None
    states: int
    columns: int
    symbols: int
    components: int
    lags: int
    free_parameters: int
    column_names: Names
    symbol_names: Names
    covariates: int
    transition_matrices: int
    covariate_names: Names

    def _describe(self, handle: Handle) -> None:
        info = sized(c.markov_model_info)
        check(lib.markov_model_describe(handle, info))
        self.family = info.family.decode()
        self.covariance = info.covariance.decode() or None
        self.layers = info.layers.decode() or None
        self.states, self.columns, self.symbols = info.states, info.columns, info.symbols
        self.components, self.lags = info.components, info.lags
        self.free_parameters = info.free_parameters
        self.column_names = tuple(map(bytes.decode, info.column_names[: info.column_name_count]))
        self.symbol_names = tuple(map(bytes.decode, info.symbol_names[: info.symbol_name_count]))
        self.covariates, self.transition_matrices = info.covariates, info.transition_matrices
        covariate_names = info.covariate_names[: info.covariate_name_count]
        self.covariate_names = tuple(map(bytes.decode, covariate_names))
        # A row may take any time in a network.
        self._quick_rows = (
            0
            if self.layers
            else most_quick_rows(info.states * max(info.components, 1), info.columns + info.lags)
        )
        self._shapes = {
            parameter.name.decode(): parameter.values.shape[: parameter.values.rank]
            for parameter in info.parameters[: info.parameter_count]
        }
