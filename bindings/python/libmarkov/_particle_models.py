"""The models that a particle filter runs."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import integer
from ._arrays import Parameters, as_numbers
from ._errors import InvalidArgumentError
from ._library import sized
from ._progress import Watch, resuming


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearGaussian:
    """States x of D dimensions, and observations y of C columns. A scalar will do for 1 x 1."""

    initial_mean: ArrayLike
    """D: with `initial_covariance` (D x D), the distribution of x[0]."""
    initial_covariance: ArrayLike
    transition: ArrayLike
    """D x D: x[t] is normal about `transition @ x[t-1]`, with `transition_covariance`."""
    transition_covariance: ArrayLike
    observation: ArrayLike
    """C x D: y[t] is normal about `observation @ x[t]`, with `observation_covariance`."""
    observation_covariance: ArrayLike
    """C x C, and positive definite. The other two may be singular."""


@dataclass(frozen=True)
class StochasticVolatility:
    """Observations y[t] ~ N(0, exp(x[t])), where the log-variance x starts out stationary.

    x[t] ~ N(mean + persistence (x[t-1] - mean), deviation²).
    """

    mean: float
    persistence: float
    deviation: float


@dataclass(frozen=True, eq=False)
class ParticleBatch:
    """Some of the particles at one step. The arrays are the callback's to change or to keep."""

    step: int
    first: int
    """The first particle's number among those of all ranks."""
    count: int
    particles: NDArray[np.float64]
    """Count x dimensions. In `initialise` it holds NaN."""
    normals: NDArray[np.float64]
    """Count x the model's `normals` standard normal draws. In `weigh` it has no columns."""
    uniforms: NDArray[np.float64]
    """Likewise, between 0 and 1. Draws depend on the seed, the step and the particle alone."""
    observation: NDArray[np.float64]
    """The step's row, with NaN where a value is missing."""


@dataclass(frozen=True)
class ParticleModel:
    """A model of three functions, each of which takes a ParticleBatch and returns an array."""

    initialise: Callable[[ParticleBatch], ArrayLike]
    """Gives the particles of step 0: count x dimensions, or a vector for one dimension."""
    propagate: Callable[[ParticleBatch], ArrayLike]
    """Gives the particles of a later step, from those of the step before."""
    weigh: Callable[[ParticleBatch], ArrayLike]
    """Gives each particle's log-density of the observation, unless that is wholly missing."""
    _: KW_ONLY
    dimensions: int = 1
    normals: int | None = None
    """The normal draws that a particle takes in a step. The default is `dimensions`."""
    uniforms: int = 0


StateSpaceModel = LinearGaussian | StochasticVolatility | ParticleModel

# The three callbacks share their user data, so each tells itself apart by the type of its batch.
_CALLBACKS = {
    role: resuming(type(role, (c.markov_particle_batch,), {}), c.markov_particle_callback)
    for role in ("initialise", "propagate", "weigh")
}


def _view(pointer: Any, *shape: int) -> NDArray[np.float64]:
    if 0 in shape:
        return np.empty(shape)
    return np.ctypeslib.as_array(pointer, shape)


def _answerer(model: ParticleModel, side: int, normals: int, uniforms: int) -> Callable[..., None]:
    def answer(pointer: Any) -> None:
        given = pointer.contents
        role, count = type(given).__name__, given.count
        moves = role != "weigh"
        particles = _view(given.particles, count, side)
        batch = ParticleBatch(
            given.step,
            given.first,
            count,
            particles.copy(),
            _view(given.normals, count, normals if moves else 0).copy(),
            _view(given.uniforms, count, uniforms if moves else 0).copy(),
            _view(given.observation, given.columns).copy(),
        )
        returned = getattr(model, role)(batch)
        if returned is None:
            raise TypeError(f"{role} returned None, but must return an array")
        result = as_numbers(returned, f"the result of {role}")
        target = particles if moves else _view(given.log_densities, count)
        is_column = target.size == count and result.shape in ((count,), (count, 1))
        if result.shape != target.shape and not is_column:
            raise InvalidArgumentError(
                f"at step {batch.step}, {role} returned shape {result.shape}, "
                f"but must return shape {target.shape}"
            )
        target[:] = result.reshape(target.shape)

    return answer


class ModelArgument:
    """The markov_particle_model of one call, which is valid as long as this object lives."""

    def __init__(self, model: StateSpaceModel, watch: Watch) -> None:
        if isinstance(model, ParticleModel):
            self._use_callbacks(model, watch)
        elif isinstance(model, LinearGaussian):
            self._use_built_in(b"linear_gaussian", model)
            self.dimensions = as_numbers(model.initial_mean, "initial_mean").size
        elif isinstance(model, StochasticVolatility):
            self._use_built_in(b"stochastic_volatility", model)
            self.dimensions = 1
        else:
            raise TypeError(
                f"model is {model!r}, but must be a LinearGaussian, a StochasticVolatility "
                "or a ParticleModel"
            )

    def _use_built_in(self, kind: bytes, model: LinearGaussian | StochasticVolatility) -> None:
        self._parameters = given = Parameters(vars(model))
        self.struct: ctypes.Structure = sized(
            c.markov_particle_model,
            kind=kind,
            parameters=given.structs,
            parameter_count=given.count,
        )

    def _use_callbacks(self, model: ParticleModel, watch: Watch) -> None:
        for role in _CALLBACKS:
            if not callable(function := getattr(model, role)):
                raise TypeError(f"{role} is {function!r}, but must be a function")
        self.dimensions = side = integer(model.dimensions, "dimensions", least=1)
        normals = side if model.normals is None else integer(model.normals, "normals", least=0)
        uniforms = integer(model.uniforms, "uniforms", least=0)
        self._listener = watch.listener(_answerer(model, side, normals, uniforms))
        self.struct = sized(
            c.markov_particle_model,
            dimensions=side,
            normals=normals,
            uniforms=uniforms,
            user_data=id(self._listener),
            initialise=_CALLBACKS["initialise"],
            propagate=_CALLBACKS["propagate"],
            weigh=_CALLBACKS["weigh"],
        )
