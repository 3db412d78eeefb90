"""The stochastic-volatility workload, and its filter in vectorised NumPy."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from comparison.workloads import Array

# Typical of daily exchange-rate returns, in per cent.
MEAN, PERSISTENCE, DEVIATION = -1.0, 0.97, 0.18
STATIONARY_DEVIATION = DEVIATION / math.sqrt(1 - PERSISTENCE**2)
RESAMPLE_BELOW = 0.5


@dataclass(frozen=True)
class Answer:
    log_likelihood: float
    means: Array
    variances: Array
    resamplings: int

    @property
    def estimates(self) -> Array:
        return np.concatenate([[self.log_likelihood], self.means, self.variances])


def generate(steps: int) -> Array:
    random = np.random.default_rng(0)
    states = [random.normal(MEAN, STATIONARY_DEVIATION)]
    while len(states) < steps:
        states.append(random.normal(MEAN + PERSISTENCE * (states[-1] - MEAN), DEVIATION))
    return np.asarray(random.normal(0, np.exp(np.array(states) / 2)))


def _resampled(states: Array, weights: Array, offset: float) -> Array:
    """Systematic resampling in linear time, from the copies that each particle gets."""
    ends = np.cumsum(weights)
    ends *= len(states) / ends[-1]
    ends += offset
    edges = ends.astype(np.int64)
    np.minimum(edges, len(states), out=edges)
    edges[-1] = len(states)
    return np.repeat(states, np.diff(edges, prepend=0))


def numpy_filter(returns: Array, particles: int, seed: int) -> Answer:
    """It uses NumPy's fastest generator and BLAS, and allocates only when it resamples."""
    random = np.random.Generator(np.random.SFC64(seed))
    states = random.normal(MEAN, STATIONARY_DEVIATION, particles)
    log_weights, weights, scratch = np.zeros((3, particles))
    means, variances = np.empty((2, len(returns)))
    total = effective_size = float(particles)
    log_likelihood, resamplings = 0.0, 0
    for step, value in enumerate(returns):
        if effective_size <= RESAMPLE_BELOW * particles:
            states = _resampled(states, weights, random.random())
            log_weights.fill(0)
            total, resamplings = float(particles), resamplings + 1
        if step:
            random.standard_normal(out=scratch)
            scratch *= DEVIATION
            scratch += MEAN * (1 - PERSISTENCE)
            states *= PERSISTENCE
            states += scratch
        np.subtract(math.log(value**2), states, out=scratch)
        np.exp(scratch, out=scratch)
        scratch += states
        scratch *= 0.5
        log_weights -= scratch
        peak = log_weights.max()
        log_weights -= peak
        np.exp(log_weights, out=weights)
        earlier_total, total = total, weights.sum()
        log_likelihood += peak + math.log(total / earlier_total / math.sqrt(2 * math.pi))
        effective_size = total**2 / (weights @ weights)
        np.multiply(weights, states, out=scratch)
        means[step] = scratch.sum() / total
        variances[step] = scratch @ states / total - means[step] ** 2
    return Answer(float(log_likelihood), means, variances, resamplings)


def standard_errors(returns: Array, particles: int) -> Array:
    """Of each of an answer's estimates, from the spread of small filters."""
    few, runs = 4000, 32
    small = [numpy_filter(returns, few, seed=100 + run).estimates for run in range(runs)]
    return np.asarray(np.std(small, axis=0, ddof=1) * math.sqrt(few / particles))
