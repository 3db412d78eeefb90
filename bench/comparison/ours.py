"""libmarkov's entry, and the answers that every entry is compared with."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import libmarkov
import numpy as np

from .answers import Entry, parameters
from .workloads import Array, Job, Precision, Workload


@functools.cache
def _engine(device: str, precision: Precision) -> libmarkov.Engine:
    return libmarkov.Engine(device, precision=precision)


def device_name(device: str) -> str:
    model = libmarkov.Model("likelihood", transitions=[[1.0]], engine=_engine(device, "float64"))
    return model.score([1.0]).report.device


def _model(workload: Workload, engine: libmarkov.Engine) -> libmarkov.Model:
    shared: dict[str, Any] = dict(
        initial=workload.initial, transitions=workload.transitions, engine=engine
    )
    if not workload.gaussian:
        return libmarkov.Model("log_likelihood", **shared)
    return libmarkov.Model(
        "gaussian",
        covariance="diag",
        means=workload.means,
        covariances=workload.variances,
        **shared,
    )


def _fitted(fit: libmarkov.Fit) -> Array:
    return parameters(fit.model["transitions"], fit.model["means"], fit.model["covariances"])


def _detail(result: Any) -> str:
    report = result.report
    return " ".join(filter(None, [report.precision, report.instruction_set, report.shape]))


def _entry(workload: Workload, job: Job, device: str, precision: Precision) -> Entry:
    engine = _engine(device, precision)
    model = _model(workload, engine)
    data: Array | libmarkov.Data = workload.values
    lengths: Array | None = workload.lengths
    path = None
    if device != "cpu":
        data, lengths = libmarkov.Data(workload.values, lengths, engine=engine), None
        path = np.empty(len(workload.values), np.int32)
    calls: dict[Job, tuple[Callable[[], Any], Callable[[Any], Array | float]]] = {
        "score": (lambda: model.score(data, lengths), float),
        "em": (lambda: libmarkov.fit(data, lengths=lengths, start=model, max_rounds=1), _fitted),
        "viterbi": (lambda: model.viterbi(data, lengths, out=path), lambda result: result.path),
    }
    return Entry("", *calls[job], device=device, detail=_detail)


def entries(workload: Workload, job: Job) -> list[Entry]:
    return [_entry(workload, job, workload.device, workload.precision)]


def expected(workload: Workload, job: Job) -> Array | float:
    """The CPU's answer in float64, which counts as right only once a peer agrees with it.

    A state that holds less than one row has no meaningful update, so its parameters are NaN.
    """
    entry = _entry(workload, job, "cpu", "float64")
    answer = entry.answer(entry.run())
    if job != "em":
        return answer
    model = _model(workload, _engine("cpu", "float64"))
    rows = model.smooth(workload.values, workload.lengths).probabilities.sum(axis=0)
    return np.where(rows[:, None] < 1, np.nan, answer)
