"""libmarkov's entries, and the answers that every entry is compared with."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable
from typing import Any

import libmarkov
import numpy as np

from .answers import ROUNDS_OF_A_LONGER_FIT, Entry, Expected, parameters, path_score
from .workloads import Array, Job, Precision, Workload, generate

NAME = "libmarkov"


@functools.cache
def shared_engine(device: str, precision: Precision) -> libmarkov.Engine:
    return libmarkov.Engine(device, precision=precision)


def device_name(device: str) -> str:
    if device == "cpu":
        # Listing the devices would keep this process's children from using OpenCL.
        engine = libmarkov.Engine(device)
        model = libmarkov.Model("likelihood", transitions=[[1.0]], engine=engine)
        return model.score([1.0]).report.device
    libmarkov.Engine(device).close()
    return libmarkov.devices()[1].name


def model_of(workload: Workload, engine: libmarkov.Engine) -> libmarkov.Model:
    shared: dict[str, Any] = dict(
        initial=workload.initial, transitions=workload.transitions, engine=engine
    )
    if workload.recipe.kind == "symbols":
        return libmarkov.Model("categorical", probabilities=workload.transitions, **shared)
    if not workload.gaussian:
        return libmarkov.Model("log_likelihood", **shared)
    return libmarkov.Model(
        "gaussian",
        covariance="diag",
        means=workload.means,
        covariances=workload.variances,
        **shared,
    )


class Calls:
    """The jobs on one workload, either from its plain arrays or from a handle that keeps them."""

    def __init__(self, workload: Workload, engine: libmarkov.Engine, resident: bool) -> None:
        self.workload, self.engine = workload, engine
        self.data: Array | libmarkov.Data = workload.values
        self.lengths: Array | None = workload.lengths
        self.path: Array | None = None
        self.chain: libmarkov.Chain | None = None
        if workload.recipe.kind == "chain":
            self.chain = self._new_chain() if resident else None
            return
        self.model = model_of(workload, engine)
        if resident:
            self.data, self.lengths = libmarkov.Data(self.data, self.lengths, engine=engine), None

    def keep_path(self) -> Calls:
        """Makes Viterbi reuse one array, in place of making one each time."""
        self.path = np.full(len(self.workload.values), 0, np.int32)
        return self

    def _new_chain(self) -> libmarkov.Chain:
        return libmarkov.Chain(self.workload.transitions, borrow=True, engine=self.engine)

    def score(self) -> libmarkov.Score:
        return self.model.score(self.data, self.lengths)

    def em(self) -> libmarkov.Fit:
        return libmarkov.fit(self.data, lengths=self.lengths, start=self.model, max_rounds=1)

    def longer_fit(self) -> libmarkov.Fit:
        limits: dict[str, Any] = dict(max_rounds=ROUNDS_OF_A_LONGER_FIT, tolerance=-1)
        return libmarkov.fit(self.data, lengths=self.lengths, start=self.model, **limits)

    def viterbi(self) -> libmarkov.Decoding:
        return self.model.viterbi(self.data, self.lengths, out=self.path)

    def step(self) -> libmarkov.Step:
        chain = self.chain or self._new_chain()
        return chain.step(self.workload.initial, self.workload.recipe.steps)

    def __getitem__(self, job: Job) -> Callable[[], Any]:
        call: Callable[[], Any] = getattr(self, job)
        return call


def _fitted(fit: libmarkov.Fit) -> Array:
    return parameters(fit.model["transitions"], fit.model["means"], fit.model["covariances"])


def _reached(fit: libmarkov.Fit) -> float:
    return fit.log_likelihood if fit.rounds == ROUNDS_OF_A_LONGER_FIT else math.nan


_ANSWERS: dict[Job, Callable[[Any], Array | float]] = {
    "score": float,
    "em": _fitted,
    "viterbi": lambda result: result.path,
    "step": lambda result: result.distribution,
}


def _detail(result: Any) -> str:
    report = result.report
    return " ".join(filter(None, [report.precision, report.instruction_set, report.shape]))


def prepare(plan: list[tuple[Workload, Job]], device: str, _seconds: float) -> None:
    """Builds the kernels on small inputs while the peers load. Failures show in the contests."""
    for workload, job in plan if device != "cpu" else []:
        small = generate(workload.recipe.shrunk(1000), workload.precision)
        with contextlib.suppress(libmarkov.MarkovError):
            Calls(small, shared_engine(device, small.precision), resident=True)[job]()


def entries(workload: Workload, job: Job, device: str) -> list[Entry]:
    engine, on_device = shared_engine(device, workload.precision), device != "cpu"
    entry = functools.partial(Entry, "", device=device, detail=_detail)
    calls = Calls(workload, engine, resident=on_device)
    found = [entry(calls[job], _ANSWERS[job])]
    if on_device:
        calls.keep_path()
        plain = Calls(workload, engine, resident=False).keep_path()
        found.append(entry(plain[job], _ANSWERS[job], from_host=True))
    if job == "em":
        found.append(entry(calls.longer_fit, _reached, rounds=ROUNDS_OF_A_LONGER_FIT))
    return found


def expected(workload: Workload, job: Job, device: str = "cpu") -> Expected:
    """That device's answer in float64.

    A state that holds less than one row has no meaningful update, so its parameters are NaN.
    """
    calls = Calls(workload, shared_engine(device, "float64"), resident=False)
    result = calls[job]()
    answer = _ANSWERS[job](result)
    if job == "viterbi":
        return Expected(path_score(workload, result.path))
    if job != "em":
        return Expected(answer)
    rows = calls.model.smooth(workload.values, workload.lengths).probabilities.sum(axis=0)
    return Expected(np.where(rows[:, None] < 1, np.nan, answer), result.log_likelihood)
