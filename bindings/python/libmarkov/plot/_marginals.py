"""Each family's distribution of one column in one state."""

from __future__ import annotations

import numpy as np

from .._arrays import Array
from .._distribution import Distribution
from .._sparse import STARTS, TARGETS
from ._scene import Scene

_OF_THE_CHAIN = (
    "initial",
    "transitions",
    "transition_slopes",
    "covariate_centres",
    STARTS,
    TARGETS,
)


def is_noise(scene: Scene) -> bool:
    """Whether the model is a regression, in which only the response's noise has a distribution."""
    return scene.family == "regression"


def observed(scene: Scene, state: int) -> Array:
    """The values that `density` describes, with NaN for those that are missing."""
    values = scene.values(scene.column)
    if scene.family == "von_mises":
        return (values + np.pi) % (2 * np.pi) - np.pi
    if not is_noise(scene):
        return values
    model = scene.model
    noise = values - model["intercepts"][state]
    for column in range(1, model.columns):
        noise -= model["coefficients"][state, column - 1] * scene.values(column)
    for lag in range(1, model.lags + 1):
        noise[lag:] -= model["lag_coefficients"][state, lag - 1] * values[:-lag]
        noise[scene.starts[scene.lengths >= lag] + lag - 1] = np.nan
    return np.asarray(noise)


def density(scene: Scene, state: int, points: Array) -> Array:
    """The density at the points, or for counts and symbols the probability."""
    model, column = scene.model, scene.column
    if scene.family == "categorical":
        return np.asarray(scene.parameter("probabilities")[state, points.astype(np.int64)])
    if model.family in ("gaussian", "gaussian_mixture"):
        means = model["means"][state, ..., column]
        parts = Distribution("gaussian", means=means, variances=_variances(scene, state))
        weights = model["weights"][state] if model.family == "gaussian_mixture" else np.ones(1)
        return np.asarray(parts.density(points[:, np.newaxis]) @ weights)
    if is_noise(scene):
        variance = np.broadcast_to(model["variances"], model.states)[state]
        return Distribution("gaussian", means=0, variances=variance).density(points)
    names = [name for name in model._shapes if name not in _OF_THE_CHAIN]
    if "," in model.family:
        suffix = f"_{column}"
        own = {n.removesuffix(suffix): model[n][state] for n in names if n.endswith(suffix)}
    else:
        own = {name: model[name][state, column] for name in names}
    return Distribution(scene.family, **own).density(points)


def _variances(scene: Scene, state: int) -> Array:
    """The column's variance in a Gaussian state, or in each component of a mixture's."""
    model, column = scene.model, scene.column
    covariances = model["covariances"]
    if not (model.family == "gaussian" and model.covariance == "tied"):
        covariances = covariances[state]
    if model.covariance == "spherical":
        return covariances
    if model.covariance == "diag":
        return covariances[..., column]
    return covariances[..., column, column]
