"""pomegranate's DenseHMM, without its checks of the data."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from pomegranate.distributions import Normal
from pomegranate.hmm import DenseHMM

from ..answers import Entry, parameters
from ..workloads import Array, Job, Workload
from .torch import Place, prepare, to_numpy

__all__ = ["entries", "prepare"]

# It takes each step from Python.
MOST_STEPS = 1000
# Its E-step holds a few tables of sequences x steps x states x states.
MOST_TABLE_BYTES = 17e9


def _model(workload: Workload) -> Any:
    states = workload.recipe.states
    if workload.gaussian:
        pairs = zip(workload.means, workload.variances)
        emissions = [Normal(*pair, covariance_type="diag", check_data=False) for pair in pairs]
    else:
        emissions = [Normal([0.0], [1.0], covariance_type="diag")] * states
    return DenseHMM(
        emissions, workload.transitions, workload.initial, np.ones(states), check_data=False
    )


def _fitted(model: Any) -> Array:
    """Its rows leave room for the probability of ending, which the other libraries do not have."""
    edges = np.exp(to_numpy(model.edges).astype(float))
    means = np.array([to_numpy(emission.means) for emission in model.distributions])
    variances = np.array([to_numpy(emission.covs) for emission in model.distributions])
    return parameters(edges / edges.sum(axis=1, keepdims=True), means, variances)


def entries(workload: Workload, job: Job, device: str) -> list[Entry]:
    recipe, place = workload.recipe, Place(workload.precision, device)
    if recipe.steps > MOST_STEPS or not (workload.gaussian or job == "score"):
        return []
    model, values = _model(workload).to(**place.options), place.put(workload.batch)
    given = {"X" if workload.gaussian else "emissions": values}
    if job == "viterbi":
        return [place.entry("", lambda: model.viterbi(**given))]
    if job == "score":
        return [
            place.entry(
                "",
                lambda: torch.logsumexp(model.forward(**given)[:, -1], dim=1),
                lambda scores: float(to_numpy(scores).sum(dtype=float)),
            )
        ]
    at_once = int(MOST_TABLE_BYTES / (recipe.steps * recipe.states**2 * workload.values.itemsize))

    def next_round() -> Any:
        """The body of its fit. The first round is checked, and later ones are timed."""
        for part in values.split(at_once):
            model.summarize(part)
        model.from_summaries()
        return model

    return [place.entry("", next_round, _fitted)]
