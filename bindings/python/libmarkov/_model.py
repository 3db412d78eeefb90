"""Hidden Markov models."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import Any, Literal, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _generated as c
from ._arguments import FilePath, choice, file_path, integer, seed_value, text, texts
from ._arrays import Array, Parameters, as_lengths, as_numbers, describe, int64_pointer, output
from ._data import Input, Observations, agreed_covariate_names
from ._distribution import FAMILIES_OF_INTEGERS
from ._engine import Engine, engine_handle
from ._errors import InvalidArgumentError
from ._executor import Executor, preparing
from ._forecast import RESIDUAL_KINDS, ForecastOutputs, ModelForecast, Residuals
from ._html import model_html
from ._labels import Names, as_column_names, column_names_of
from ._library import Handle, Resource, check, lib, sized
from ._network import Network
from ._posterior import PosteriorMethods, with_settings
from ._progress import ProgressOption, Watch
from ._quick import most_quick_rows, quick_score
from ._results import Decoding, Outcome, Posterior, Sample, Score, score_of
from ._sparse import STARTS, TARGETS, SparseMatrix, csr_array, expanded

_FAMILIES_WITHOUT_DRAWS = ("likelihood", "log_likelihood", "network")


def name_fields(
    columns: Iterable[str] | None, symbols: Iterable[str] | None, covariates: Names = ()
) -> dict[str, Any]:
    """The fields that markov_model_spec and markov_fit_options share."""
    column_names, symbol_names = texts(columns, "column_names"), texts(symbols, "symbol_names")
    return dict(
        column_names=column_names,
        column_name_count=len(column_names),
        symbol_names=symbol_names,
        symbol_name_count=len(symbol_names),
        covariate_names=texts(covariates, "covariate_names"),
        covariate_name_count=len(covariates),
    )


class Model(Resource, PosteriorMethods):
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
        handle, owner = Handle(lib.markov_model_destroy), engine_handle(engine)
        check(lib.markov_model_create(owner, spec, handle.address))
        self._adopt(handle, owner)

    def _adopt(self, handle: Handle, engine: Handle) -> None:
        self._owned = handle
        handle.borrowed = engine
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

    @classmethod
    def _from_handle(cls, handle: Handle, engine: Handle) -> Model:
        model = object.__new__(cls)
        model._adopt(handle, engine)
        return model

    @property
    def _engine(self) -> Handle:
        return cast(Handle, self._handle.borrowed)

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

    def save(self, path: FilePath) -> None:
        """Writes the model as JSON. The file is replaced whole or not at all."""
        check(lib.markov_model_save(self._handle, file_path(path)))

    @classmethod
    def load(cls, path: FilePath, *, engine: Engine | None = None) -> Model:
        handle, owner = Handle(lib.markov_model_destroy), engine_handle(engine)
        check(lib.markov_model_load(owner, file_path(path), handle.address))
        return cls._from_handle(handle, owner)

    def to_json(self) -> str:
        """The text that `save` writes."""
        handle, json = self._handle, ctypes.c_char_p()
        check(lib.markov_model_to_json(handle, json))
        return ctypes.string_at(json).decode()

    @classmethod
    def from_json(cls, json: str, *, engine: Engine | None = None) -> Model:
        handle, owner = Handle(lib.markov_model_destroy), engine_handle(engine)
        check(lib.markov_model_from_json(owner, text(json, "json"), handle.address))
        return cls._from_handle(handle, owner)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<Model: {self.family}, {self.states} states, {self.columns} columns>"

    def _repr_html_(self) -> str:
        return model_html(self)

    def score(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: int | str | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> Score:
        """Gives the log-likelihood, summed over sequences.

        With an `executor`, each rank gives the same model and its own sequences. The total is that
        of all ranks, and the details are this rank's.
        """
        if executor is not None:
            return self._score_together(executor, observations, lengths, missing, progress)
        if type(observations) is np.ndarray and missing is None and progress is None:
            quick = quick_score(self._handle, observations, lengths, self._quick_rows)
            if quick is not None:
                return quick
        given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
        return score_of(self._infer(lib.markov_score, given, (), True, progress))

    def _score_together(
        self,
        executor: Executor,
        observations: Observations,
        lengths: ArrayLike | None,
        missing: int | str | None,
        progress: ProgressOption,
    ) -> Score:
        with preparing(executor) as group:
            handle, watch = self._handle, Watch(progress)
            given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
            agreed_covariate_names(given.covariate_names, self.covariate_names)
            outcome = Outcome(given.sequences, allow_impossible=True)
        rest = watch.options(c.markov_call_options), outcome.total, outcome.each(), outcome.report
        watch.finish(lib.markov_executor_score(group, handle, given.struct, *rest))
        return score_of(outcome)

    def filter(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: int | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Posterior:
        """Gives each step's state probabilities given the observations up to it."""
        given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
        return self._posterior(lib.markov_filter, given, allow_impossible, out, progress)

    def smooth(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: int | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Posterior:
        """Gives each step's state probabilities given its whole sequence."""
        given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
        return self._posterior(lib.markov_smooth, given, allow_impossible, out, progress)

    def viterbi(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        missing: int | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Decoding:
        """Gives the most probable state path. Computed ties go to the lowest state."""
        given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
        path = output(out, (given.rows,), np.int64, given.array)
        rows = (describe(path),)
        outcome = self._infer(lib.markov_viterbi, given, rows, allow_impossible, progress)
        return Decoding(path, outcome.total.value, outcome)

    def forecast(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        horizon: int = 1,
        means: bool = True,
        levels: ArrayLike | None = None,
        missing: int | str | None = None,
        allow_impossible: bool = False,
        progress: ProgressOption = None,
    ) -> ModelForecast:
        """Forecasts from the end of each sequence, with each column's quantiles at `levels`.

        Means or quantiles that the model cannot give exactly raise UnsupportedError.
        """
        given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
        batch = () if lengths is None and given.sequences == 1 else (given.sequences,)
        outputs = ForecastOutputs(batch, horizon, self.states, self.columns, means, levels)
        call = with_settings(lib.markov_forecast, outputs.horizon)
        # A long horizon needs a watch for Ctrl-C, however few the rows.
        outcome = self._infer(call, given, (outputs.struct,), allow_impossible, progress or False)
        return ModelForecast(*outputs.arrays, outcome.total.value, outcome)

    def residuals(
        self,
        observations: Observations,
        lengths: ArrayLike | None = None,
        *,
        kind: str = "ordinary",
        missing: int | str | None = None,
        allow_impossible: bool = False,
        out: Array | None = None,
        progress: ProgressOption = None,
    ) -> Residuals:
        """Gives each value's pseudo-residual, which is standard normal if the model is right.

        An "ordinary" one is given all other rows, and a "forecast" one the rows before it.
        """
        given = Input(observations, lengths, missing, self.column_names, self.symbol_names)
        values = output(out, (given.rows, self.columns), np.float64, given.array)
        call = with_settings(lib.markov_residuals, choice(kind, "kind", RESIDUAL_KINDS))
        outcome = self._infer(call, given, (describe(values),), allow_impossible, progress)
        return Residuals(values, outcome.total.value, outcome)

    def _posterior(
        self,
        call: Any,
        given: Input,
        allow_impossible: bool,
        out: Array | None,
        progress: ProgressOption,
    ) -> Posterior:
        probabilities = output(out, (given.rows, self.states), np.float64, given.array)
        outcome = self._infer(call, given, (describe(probabilities),), allow_impossible, progress)
        return Posterior(probabilities, outcome.total.value, outcome)

    def _infer(
        self,
        call: Any,
        given: Input,
        rows: tuple[ctypes.Structure | int, ...],
        allow_impossible: bool,
        progress: ProgressOption,
    ) -> Outcome:
        if self.covariate_names:
            agreed_covariate_names(given.covariate_names, self.covariate_names)
        outcome = Outcome(given.sequences, allow_impossible)
        is_brief = progress is None and given.rows <= self._quick_rows
        watch = None if is_brief else Watch(progress)
        status = call(
            self._handle,
            given.struct,
            watch and watch.options(c.markov_call_options),
            *rows,
            outcome.total,
            outcome.each(),
            outcome.report,
        )
        (watch.finish if watch else check)(status)
        return outcome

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
