"""The interface of markovgpu's MarkovEngine."""

from __future__ import annotations

import functools
import os
import warnings

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import integer
from ._arrays import Array, as_numbers
from ._chain import Chain
from ._engine import Engine, default_engine, devices
from ._errors import ConvergenceWarning, InvalidArgumentError
from ._fit import fit
from ._model import Model


class MarkovEngine:
    """Replaces `markovgpu.MarkovEngine`. Its hidden Markov models start from a uniform state."""

    def __init__(self) -> None:
        self._engine = default_engine()
        self._allows_gpu = True

    @functools.cached_property
    def _has_gpu(self) -> bool:
        if os.environ.get("MARKOV_DEVICE") in ("cpu", "reference"):
            return False
        return any(device.kind != "cpu" and device.has_float64 for device in devices())

    @property
    def use_gpu(self) -> bool:
        """Whether a GPU takes the jobs that are large enough. Set it to False for the CPU alone."""
        return self._allows_gpu and self._has_gpu

    @use_gpu.setter
    def use_gpu(self, allowed: bool) -> None:
        self._engine = default_engine() if allowed else Engine("cpu")
        self._allows_gpu = bool(allowed)

    def step(self, P: ArrayLike, v: ArrayLike) -> Array:
        """Returns v·P."""
        return Chain(P, borrow=True, engine=self._engine).step(v).distribution

    def converge(
        self, P: ArrayLike, start_v: ArrayLike, tolerance: float = 1e-5, max_steps: int = 1000
    ) -> Array:
        """Returns the long-run distribution, with a ConvergenceWarning if it was not reached."""
        result = Chain(P, borrow=True, engine=self._engine).converge(
            start_v,
            tolerance=tolerance,
            max_steps=max_steps or None,
            # Elimination is the only method that takes no steps.
            method="elimination" if max_steps == 0 else "auto",
        )
        # No number of steps would improve on an elimination, whatever the tolerance.
        if not result.converged and result.method == "iteration":
            warnings.warn(
                f"the distribution did not converge in {result.steps} steps: its estimated error "
                f"is {result.error_estimate:.3g}, and the tolerance is {tolerance:.3g}",
                ConvergenceWarning,
                stacklevel=2,
            )
        return result.distribution

    def hmm_filter(self, transition_matrix: ArrayLike, observation_probs: ArrayLike) -> Array:
        """Returns the T x N filtered probabilities for T x N likelihoods."""
        return self._model(transition_matrix).filter(observation_probs).probabilities

    def decode_regime(self, transition_matrix: ArrayLike, observation_probs: ArrayLike) -> Array:
        """Returns the Viterbi path for T x N likelihoods."""
        return self._model(transition_matrix).viterbi(observation_probs).path

    def fit(
        self, observations: ArrayLike, n_states: int, n_iters: int = 10, tolerance: float = 1e-4
    ) -> Array:
        """Returns the transition matrix that Baum-Welch learns from T x N likelihoods.

        It stops after `n_iters` rounds, or when a round gains less than `tolerance`.
        """
        likelihoods = as_numbers(observations, "observations")
        states = integer(n_states, "n_states", least=1)
        if (likelihoods.shape[1:] or (1,)) != (states,):
            raise InvalidArgumentError(
                f"observations has shape {likelihoods.shape}, "
                f"but must have a column for each of the {states} states"
            )
        weights = np.random.default_rng(0).uniform(0.99, 1.01, (states, states))
        model = self._model(weights, normalise=True)
        if integer(n_iters, "n_iters", least=0) > 0:
            model = fit(
                likelihoods, start=model, fixed="initial", max_rounds=n_iters, tolerance=tolerance
            ).model
        return model.parameters["transitions"]

    def _model(self, transitions: ArrayLike, normalise: bool = False) -> Model:
        return Model(
            "likelihood", transitions=transitions, normalise=normalise, engine=self._engine
        )
