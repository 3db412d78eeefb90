"""hmmlearn, which always runs on the host in float64."""

from __future__ import annotations

import logging
import math
from typing import Any

from hmmlearn.hmm import GaussianHMM

from ..answers import ROUNDS_OF_A_LONGER_FIT, Entry, parameters
from ..workloads import Job, Workload

# It warns on every call about states that are never reached.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def _entry(workload: Workload, job: Job, mode: str, rounds: int = 1) -> Entry:
    values, lengths = workload.values.astype(float, copy=False), workload.lengths
    model = GaussianHMM(
        workload.recipe.states,
        covariance_type="diag",
        covars_prior=0,
        init_params="",
        n_iter=rounds,
        tol=-math.inf,
        implementation=mode,
    )

    def reset() -> Any:
        model.startprob_, model.transmat_ = workload.initial.copy(), workload.transitions.copy()
        model.means_, model.covars_ = workload.means.copy(), workload.variances.copy()
        return model

    reset()
    if job == "viterbi":
        return Entry("", lambda: model.decode(values, lengths), lambda result: result[1])
    if job == "score":
        return Entry(mode, lambda: model.score(values, lengths), float, fallback=mode == "log")
    if rounds > 1:
        return Entry(
            mode,
            lambda: reset().fit(values, lengths),
            lambda fit: fit.monitor_.history[rounds - 1],
            fallback=mode == "log",
            rounds=rounds,
        )
    return Entry(
        mode,
        lambda: reset().fit(values, lengths),
        lambda fit: parameters(fit.transmat_, fit.means_, fit.covars_.diagonal(axis1=1, axis2=2)),
        fallback=mode == "log",
    )


def entries(workload: Workload, job: Job, device: str) -> list[Entry]:
    # Beside a GPU it is a match only where the peers there must take one step after another.
    rival = device == "cpu" or (job == "viterbi" and workload.recipe.sequences == 1)
    if not (workload.gaussian and rival):
        return []
    modes = ["log"] if job == "viterbi" else ["scaling", "log"]
    lengths = [1, ROUNDS_OF_A_LONGER_FIT] if job == "em" else [1]
    return [_entry(workload, job, mode, rounds) for rounds in lengths for mode in modes]
