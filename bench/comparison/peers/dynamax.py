"""dynamax's inference functions under jit(vmap(...)), with the emission densities."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..answers import Entry, parameters_from_posterior
from ..workloads import CORES, Array, Job, Workload

# JAX would otherwise take most of a GPU's memory at its first use.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax.config.update("jax_default_matmul_precision", "highest")

# The parallel scan multiplies matrices at every step, so it pays only on a GPU, with few states.
MOST_PARALLEL_STATES = 32
# On a GPU the sequential scan takes tens of microseconds a step.
MOST_SEQUENTIAL_STEPS = 10_000


def _import_alone(name: str) -> Any:
    """Imports a module of the HMM package without the __init__ files, which need far more."""
    for package in ("dynamax", "dynamax.hidden_markov_model"):
        if package not in sys.modules and (spec := importlib.util.find_spec(package)):
            sys.modules[package] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"dynamax.hidden_markov_model.{name}")


SCANS = {"sequential": _import_alone("inference"), "parallel": _import_alone("parallel_inference")}


_compiler = ThreadPoolExecutor(CORES)
_programs: dict[tuple[Any, ...], Future[Any]] = {}


def _configure(workload: Workload, device: str) -> None:
    jax.config.update("jax_enable_x64", workload.precision == "float64")
    if device == "cpu":
        jax.config.update("jax_platforms", "cpu")


def _mode(workload: Workload, job: Job) -> str | None:
    recipe = workload.recipe
    if job == "step":
        return None
    if jax.default_backend() == "cpu":
        return "sequential"
    if job != "viterbi" and recipe.sequences == 1 and recipe.states <= MOST_PARALLEL_STATES:
        return "parallel"
    return "sequential" if recipe.steps <= MOST_SEQUENTIAL_STEPS else None


def _infer(job: Job, scan: Any, model: list[Any], values: Any) -> Any:
    initial, transitions, means, variances = model
    if means.size:
        squares = (values[:, None] - means) ** 2 / variances
        values = -0.5 * (squares.sum(axis=2) + jnp.log(2 * jnp.pi * variances).sum(axis=1))
    if job == "score":
        return scan.hmm_filter(initial, transitions, values).marginal_loglik
    if job == "viterbi":
        return scan.hmm_posterior_mode(initial, transitions, values)
    posterior = scan.hmm_smoother(initial, transitions, values)
    return posterior.trans_probs, posterior.smoothed_probs


def _program(workload: Workload, job: Job, mode: str) -> Future[Any]:
    """A function of the batch, which compiles in the background."""
    key = (workload.recipe, workload.precision, job)
    if key not in _programs:
        arrays = (workload.initial, workload.transitions, workload.means, workload.variances)
        model = [jnp.asarray(array.astype(workload.precision)) for array in arrays]
        infer = jax.vmap(functools.partial(_infer, job, SCANS[mode]), in_axes=(None, 0))
        arguments = [model]
        if jax.default_backend() == "cpu":
            # Compiled in, since as an argument the model slows a wide filter many times over.
            infer, arguments = functools.partial(infer, model), []
        batch = jax.ShapeDtypeStruct(workload.batch.shape, workload.batch.dtype)
        lowered = jax.jit(infer).lower(*arguments, batch)
        _programs[key] = _compiler.submit(lambda: functools.partial(lowered.compile(), *arguments))
    return _programs[key]


def prepare(plan: list[tuple[Workload, Job]], device: str, seconds: float) -> None:
    """Compiles side by side, since a parallel scan takes many seconds."""
    for workload, job in plan:
        _configure(workload, device)
        if mode := _mode(workload, job):
            _program(workload, job, mode)
    wait(_programs.values(), seconds)


def entries(workload: Workload, job: Job, device: str) -> list[Entry]:
    _configure(workload, device)
    if not (mode := _mode(workload, job)):
        return []

    def answer(result: Any) -> Array | float:
        if job == "score":
            return float(np.asarray(result, float).sum())
        if job == "viterbi":
            return np.asarray(result)
        counts = np.asarray(result[0], float).sum(axis=0)
        smoothed = np.asarray(result[1]).reshape(-1, workload.recipe.states)
        return parameters_from_posterior(workload, counts, smoothed)

    program = _program(workload, job, mode).result()
    values = workload.batch if device == "cpu" else jax.device_put(workload.batch)
    name = jax.devices()[0].device_kind
    return [Entry(mode, lambda: jax.block_until_ready(program(values)), answer, name)]
