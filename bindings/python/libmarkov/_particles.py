"""The particle filter."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _generated as c
from ._arguments import flag, integer, real_or_default, seed_value
from ._arrays import Array, as_numbers, describe
from ._engine import Engine, engine_handle
from ._executor import Executor, preparing
from ._library import lib, sized
from ._particle_models import ModelArgument, StateSpaceModel
from ._progress import ProgressOption, Watch
from ._report import Reported, read_struct


@dataclass(eq=False)
class Filtered(Reported):
    """The result of particle_filter, for T steps and D dimensions."""

    means: NDArray[np.float64]
    """T x D: of each step's state, given the observations up to it."""
    covariances: NDArray[np.float64] | None
    """T x D x D."""
    log_likelihood: float
    """The logarithm of an unbiased estimate of the likelihood."""
    effective_sizes: NDArray[np.float64]
    """T: the effective sample size once each step is weighed."""
    least_effective_size: float
    """If it is small, the results are not to be trusted."""
    resamplings: int
    particles: NDArray[np.float64] | None
    """With `keep_particles`, a row for each of this rank's particles at the last step."""
    log_weights: NDArray[np.float64] | None
    """Theirs, normalised over all ranks."""
    _report: c.markov_report = field(repr=False)


def _pointer(array: Array | None) -> Any:
    return None if array is None else ctypes.pointer(describe(array))


def particle_filter(
    model: StateSpaceModel,
    observations: ArrayLike,
    *,
    particles: int = 10_000,
    seed: int = 0,
    resample_below: float = 0.5,
    covariances: bool = True,
    keep_particles: bool = False,
    executor: Executor | None = None,
    engine: Engine | None = None,
    progress: ProgressOption = None,
) -> Filtered:
    """Runs a bootstrap filter with systematic resampling over one sequence.

    Args:
        observations: A vector, or a row for each step. NaN is missing.
        particles: Those of all ranks together.
        seed: It gives the same particles on any number of ranks and threads.
        resample_below: A step begins by resampling if the effective sample size is at most this
            share of the particles. 1 always resamples, and 0 never does.
        covariances: False saves their time and memory, which matters with many dimensions.
        keep_particles: Whether to return the last step's particles and log-weights.
        executor: Shares the particles out. All ranks give the same arguments.
    """
    with preparing(executor) as group:
        watch = Watch(progress)
        given = ModelArgument(model, watch)
        rows = as_numbers(observations, "observations")
        options = watch.options(
            c.markov_particle_options,
            particles=(total := integer(particles, "particles", least=1)),
            seed=seed_value(seed),
            resample_below=real_or_default(resample_below),
            executor=group and group.address,
        )
        rank, ranks = (0, 1) if executor is None else (executor.rank, executor.ranks)
        share = (rank + 1) * total // ranks - rank * total // ranks
        steps, side = len(rows) if rows.ndim else 0, given.dimensions
        arrays = dict(
            means=np.empty((steps, side)),
            covariances=np.empty((steps, side, side)) if flag(covariances, "covariances") else None,
            effective_sizes=np.empty(steps),
            particles=np.empty((share, side)) if keep_particles else None,
            log_weights=np.empty(share) if keep_particles else None,
        )
        pointers = {name: _pointer(array) for name, array in arrays.items()}
        outputs = sized(c.markov_particle_outputs, **pointers)
        owner = engine_handle(engine, executor)
    ending, report = sized(c.markov_particle_report), sized(c.markov_report)
    rest = describe(rows), options, outputs, ending, report
    watch.finish(lib.markov_particle_filter(owner, given.struct, *rest))
    return read_struct(Filtered, ending, _report=report, **arrays)
