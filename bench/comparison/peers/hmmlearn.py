"""hmmlearn, which always runs on the host in float64."""

from __future__ import annotations

import logging
from typing import Any

from hmmlearn.hmm import GaussianHMM

from ..answers import Entry, parameters
from ..workloads import Job, Workload

# It warns on every call about states that are never reached.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def _entry(workload: Workload, job: Job, mode: str) -> Entry:
    values, lengths = workload.values.astype(float, copy=False), workload.lengths
    model = GaussianHMM(
        workload.recipe.states,
        covariance_type="diag",
        covars_prior=0,
        init_params="",
        n_iter=1,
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
    return Entry(
        mode,
        lambda: reset().fit(values, lengths),
        lambda fit: parameters(fit.transmat_, fit.means_, fit.covars_.diagonal(axis1=1, axis2=2)),
        fallback=mode == "log",
    )


def entries(workload: Workload, job: Job) -> list[Entry]:
    if not workload.gaussian:
        return []
    modes = ["log"] if job == "viterbi" else ["scaling", "log"]
    return [_entry(workload, job, mode) for mode in modes]
