"""What the estimators share."""

from __future__ import annotations

import math
import warnings
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import choice, integer, seed_value
from .._arrays import Array, as_numbers
from .._chain import Chain
from .._data import Data
from .._errors import ConvergenceWarning, InvalidArgumentError
from .._model import Model
from ._estimator import Estimator, not_fitted
from ._monitor import ConvergenceMonitor
from ._training import Training

RandomState = int | np.random.RandomState | np.random.Generator | None
Self = TypeVar("Self", bound="BaseHMM")


class Slot(NamedTuple):
    """One parameter: its letter in `params`, its attribute, and its name in the library."""

    letter: str
    attribute: str
    name: str


CHAIN = (Slot("s", "startprob_", "initial"), Slot("t", "transmat_", "transitions"))


def pseudo_counts(concentrations: ArrayLike, name: str) -> Array:
    """A Dirichlet's parameters, as the library takes them."""
    values = as_numbers(concentrations, name).astype(np.float64)
    for place in np.argwhere(~(values >= 1))[:1]:
        raise InvalidArgumentError(
            f"{name}{''.join(f'[{index}]' for index in place)} is {values[tuple(place)]}, "
            "but must be at least 1: a weaker Dirichlet prior has no mode"
        )
    return np.asarray(values - 1)


def _seed(random_state: RandomState) -> int:
    if random_state is None:
        return int.from_bytes(np.random.bytes(8), "little")  # noqa: NPY002 (np.random.seed counts)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8), "little")
    return seed_value(random_state)


def _require_one_of(value: str, name: str, *allowed: str) -> None:
    choice(value, name, dict.fromkeys(allowed, 0))


class BaseHMM(Estimator, ABC):
    """`X` has a row for each step, and `lengths` counts the rows of each sequence.

    Attributes:
        startprob_: The initial distribution.
        transmat_: Row i holds the probabilities of leaving state i.
        monitor_: How the latest fit went.
    """

    _FAMILY: ClassVar[str]
    _EMISSIONS: ClassVar[tuple[Slot, ...]]

    startprob_: Array
    transmat_: Array
    n_features: int | None

    def __init__(
        self,
        n_components: int,
        startprob_prior: ArrayLike,
        transmat_prior: ArrayLike,
        algorithm: str,
        random_state: RandomState,
        n_iter: int | None,
        tol: float | None,
        verbose: bool,
        params: str,
        init_params: str,
        implementation: str,
    ) -> None:
        self.n_components = n_components
        self.startprob_prior = startprob_prior
        self.transmat_prior = transmat_prior
        self.algorithm = algorithm
        self.random_state = random_state
        self.n_iter = n_iter
        self.tol = tol
        self.verbose = verbose
        self.params = params
        self.init_params = init_params
        self.implementation = implementation
        self.monitor_ = ConvergenceMonitor(tol, n_iter, verbose)

    @abstractmethod
    def _emission_priors(self, columns: int) -> dict[str, Array]:
        """The family's priors, as the library takes them."""

    def _covariance(self) -> str | None:
        return None

    def _fit_options(self) -> dict[str, Any]:
        return {}

    def _sample_options(self) -> dict[str, Any]:
        return {}

    def _rows(self, X: ArrayLike) -> Array:
        return as_numbers(X, "X")

    def _note_form(self, model: Model) -> None:
        self.n_features = model.columns

    def fit(self: Self, X: ArrayLike, lengths: ArrayLike | None = None) -> Self:
        """Estimates the parameters in `params`.

        Those that are set, and are not in `init_params`, are where it starts. If there are none, it
        searches from many starts.
        """
        slots = (*CHAIN, *self._EMISSIONS)
        self._check_settings(slots)
        data = Data(self._rows(X), lengths)
        training = Training(
            data,
            integer(self.n_components, "n_components", least=1),
            self._FAMILY,
            self._covariance(),
            emissions=[slot.name for slot in self._EMISSIONS],
            fixed=[slot.name for slot in slots if slot.letter not in self.params],
            priors={
                "initial": pseudo_counts(self.startprob_prior, "startprob_prior"),
                "transitions": pseudo_counts(self.transmat_prior, "transmat_prior"),
                **self._emission_priors(data.columns),
            },
            seed=0 if self.random_state is None else _seed(self.random_state),
            options=self._fit_options(),
        )
        given = self._values([slot for slot in slots if slot.letter not in self.init_params])
        monitor = self.monitor_
        if type(monitor) is ConvergenceMonitor:
            monitor = ConvergenceMonitor(self.tol, self.n_iter, self.verbose)
        model = training.run(given, monitor)
        self.monitor_ = monitor
        for slot in slots:
            setattr(self, slot.attribute, model[slot.name])
        self._note_form(model)
        return self

    def score(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Gives the log-likelihood."""
        return float(self._model().score(self._rows(X), lengths))

    def score_samples(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Array]:
        """Gives the log-likelihood, and each row's state probabilities given its whole sequence."""
        posterior = self._model().smooth(self._rows(X), lengths)
        return posterior.log_likelihood, posterior.probabilities

    def decode(
        self, X: ArrayLike, lengths: ArrayLike | None = None, algorithm: str | None = None
    ) -> tuple[float, Array]:
        """Gives a score and a state for each row.

        With "viterbi" they are the most probable path, and its joint log-probability with `X`. With
        "map" they are each row's most probable state, and the expected number that are right.
        """
        algorithm = algorithm or self.algorithm
        _require_one_of(algorithm, "algorithm", "viterbi", "map")
        if algorithm == "map":
            probabilities = self.predict_proba(X, lengths)
            return float(probabilities.max(axis=1).sum()), probabilities.argmax(axis=1)
        decoding = self._model().viterbi(self._rows(X), lengths)
        return decoding.log_probability, decoding.path

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """Gives the states that `decode` does."""
        return self.decode(X, lengths)[1]

    def predict_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """Gives the probabilities that `score_samples` does."""
        return self.score_samples(X, lengths)[1]

    def sample(
        self, n_samples: int = 1, random_state: RandomState = None, currstate: int | None = None
    ) -> tuple[Array, Array]:
        """Draws the rows and states of one sequence, which begins in `currstate` if it is given."""
        model = self._model()
        if currstate is not None:
            first = integer(currstate, "currstate", 0, model.states - 1)
            model = model.replace(initial=np.arange(model.states) == first)
        seed = _seed(self.random_state if random_state is None else random_state)
        drawn = model.sample(n_samples, seed=seed, **self._sample_options())
        return drawn.values, drawn.states

    def aic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Gives Akaike's criterion, counting all parameters. Lower is better."""
        return self._criterion(X, lengths, price=2)

    def bic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Gives the Bayesian criterion, for the rows that are not wholly missing."""
        rows = self._rows(X)
        is_missing = np.isnan(rows).all(axis=tuple(range(1, rows.ndim)))
        observed = np.count_nonzero(~is_missing)
        if observed == 0:
            raise InvalidArgumentError("X has no observed rows")
        return self._criterion(rows, lengths, price=math.log(observed))

    def get_stationary_distribution(self) -> Array:
        """Gives the chain's stationary distribution; of several, the one that it starts towards."""
        self._require(CHAIN[1:])
        long_run = Chain(self.transmat_).converge(getattr(self, "startprob_", None))
        if not long_run.converged:
            warnings.warn("the distribution has not converged", ConvergenceWarning, stacklevel=2)
        return long_run.distribution

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, slot.attribute) for slot in (*CHAIN, *self._EMISSIONS))

    def _criterion(self, X: ArrayLike, lengths: ArrayLike | None, price: float) -> float:
        model = self._model()
        return price * model.free_parameters - 2 * model.score(self._rows(X), lengths)

    def _check_settings(self, slots: tuple[Slot, ...]) -> None:
        _require_one_of(self.implementation, "implementation", "log", "scaling")
        if self.n_iter is not None:
            integer(self.n_iter, "n_iter", least=0)
        if self.tol is not None and math.isnan(self.tol):
            raise InvalidArgumentError("tol is nan, but must be a number")
        for name in ("params", "init_params"):
            for letter in getattr(self, name):
                _require_one_of(letter, f"a letter of {name}", *(slot.letter for slot in slots))

    def _require(self, slots: tuple[Slot, ...]) -> None:
        for slot in slots:
            if not hasattr(self, slot.attribute):
                raise not_fitted(
                    f"this {type(self).__name__} is not fitted: call fit, or set its "
                    f"{slot.attribute.lstrip('_')}"
                )

    def _values(self, slots: list[Slot]) -> dict[str, Array]:
        """Those of the parameters that are set."""
        values = {
            slot.name: as_numbers(getattr(self, slot.attribute), slot.attribute.lstrip("_"))
            for slot in slots
            if hasattr(self, slot.attribute)
        }
        if "transitions" in values and values["transitions"].shape != (self.n_components,) * 2:
            raise InvalidArgumentError(
                f"transmat_ has shape {values['transitions'].shape}, "
                f"but n_components is {self.n_components}"
            )
        return values

    def _model(self) -> Model:
        """Made for each call, since the attributes may have been changed in place."""
        slots = (*CHAIN, *self._EMISSIONS)
        self._require(slots)
        values: dict[str, Any] = self._values(list(slots))
        model = Model(self._FAMILY, covariance=self._covariance(), **values)
        self._note_form(model)
        return model
