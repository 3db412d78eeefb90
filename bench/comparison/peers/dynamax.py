"""dynamax's inference functions under jit(vmap(...)), with the emission densities."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..answers import Entry, parameters_from_posterior
from ..workloads import Array, Job, Workload

# JAX would otherwise take most of a GPU's memory at its first use.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax.config.update("jax_default_matmul_precision", "highest")

# The parallel scan multiplies matrices at every step, so it pays only on a GPU, with few states.
MOST_PARALLEL_STATES = 32


def _import_alone(name: str) -> Any:
    """Imports a module of the HMM package without the __init__ files, which need far more."""
    for package in ("dynamax", "dynamax.hidden_markov_model"):
        if package not in sys.modules and (spec := importlib.util.find_spec(package)):
            sys.modules[package] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"dynamax.hidden_markov_model.{name}")


SCANS = {"sequential": _import_alone("inference"), "parallel": _import_alone("parallel_inference")}


def _entry(workload: Workload, job: Job, device: Any, mode: str, fallback: bool = False) -> Entry:
    recipe, scan = workload.recipe, SCANS[mode]

    # The model is compiled in. As an argument, it slows a wide filter on a CPU many times over.
    model = (workload.initial, workload.transitions, workload.means, workload.variances)
    initial, transitions, means, variances = (jnp.asarray(x, workload.precision) for x in model)

    def infer(values: Any) -> Any:
        if workload.gaussian:
            squares = (values[:, None] - means) ** 2 / variances
            values = -0.5 * (squares.sum(axis=2) + jnp.log(2 * jnp.pi * variances).sum(axis=1))
        if job == "score":
            return scan.hmm_filter(initial, transitions, values).marginal_loglik
        if job == "viterbi":
            return scan.hmm_posterior_mode(initial, transitions, values)
        posterior = scan.hmm_smoother(initial, transitions, values)
        return posterior.trans_probs, posterior.smoothed_probs

    def answer(result: Any) -> Array | float:
        if job == "score":
            return float(np.asarray(result, float).sum())
        if job == "viterbi":
            return np.asarray(result)
        counts = np.asarray(result[0], float).sum(axis=0)
        smoothed = np.asarray(result[1]).reshape(-1, recipe.states)
        return parameters_from_posterior(workload, counts, smoothed)

    values = workload.values.reshape(recipe.sequences, recipe.steps, -1)
    if workload.device != "cpu":
        values = jax.device_put(values, device)
    compiled = jax.jit(jax.vmap(infer))
    return Entry(
        mode, lambda: jax.block_until_ready(compiled(values)), answer, device.device_kind, fallback
    )


def entries(workload: Workload, job: Job) -> list[Entry]:
    jax.config.update("jax_enable_x64", workload.precision == "float64")
    if workload.device == "cpu":
        jax.config.update("jax_platforms", "cpu")
    device = jax.devices()[0]
    suits_scan = workload.recipe.sequences == 1 and workload.recipe.states <= MOST_PARALLEL_STATES
    if device.platform == "cpu" or job == "viterbi" or not suits_scan:
        return [_entry(workload, job, device, "sequential")]
    return [
        _entry(workload, job, device, "parallel"),
        _entry(workload, job, device, "sequential", fallback=True),
    ]
