"""One job on one workload: checks every entry, then times those that are right."""

from __future__ import annotations

import math
import statistics
import time
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from . import ours
from .answers import Entry, error
from .peers import Entries
from .workloads import Array, Job, Workload

OURS = "libmarkov"
OUR_TOLERANCE = {"float64": 1e-9, "float32": 1e-4}
# Wider, so that rounding alone does not put a fast peer out of the contest.
PEER_TOLERANCE = {"float64": 1e-6, "float32": 1e-3}

ROUNDS = 7
LEAST_SAMPLE_SECONDS = 0.05
SECONDS_FOR_AN_ENTRY = 10


@dataclass
class Outcome:
    library: str
    status: Literal["ok", "wrong", "failed", "unsupported"]
    mode: str = ""
    device: str = ""
    detail: str = ""
    error: float | None = None
    samples_ms: list[float] = field(default_factory=list)
    median_ms: float | None = None

    @property
    def name(self) -> str:
        return f"{self.library} {self.mode}".strip()

    def fail(self, problem: Exception) -> Outcome:
        self.status, self.median_ms = "failed", None
        self.detail = f"{type(problem).__name__}: {problem}".splitlines()[0]
        return self


@dataclass
class Result:
    outcomes: list[Outcome]
    """libmarkov's comes first."""
    fastest_peer: str | None = None
    ratio: float | None = None
    """The fastest peer's time over libmarkov's."""
    problem: str | None = None
    """Why libmarkov's answer cannot be trusted. Nothing is timed then."""


def _check(
    library: str, entry: Entry, workload: Workload, job: Job, expected: Array | float
) -> Outcome:
    """Also warms the entry up."""
    outcome = Outcome(library, "ok", entry.mode, entry.device)
    try:
        result = entry.run()
        distance = error(workload, job, entry.answer(result), expected)
        outcome.detail = entry.detail(result)
    except Exception as problem:
        return outcome.fail(problem)
    outcome.error = distance if math.isfinite(distance) else None
    if not distance <= (OUR_TOLERANCE if library == OURS else PEER_TOLERANCE)[workload.precision]:
        outcome.status, outcome.detail = "wrong", f"off by {distance:.1e}"
    return outcome


def _sample_ms(entry: Entry) -> float:
    """The time of one call, or the mean of enough quick ones."""
    calls, elapsed, start = 0, 0.0, time.perf_counter()
    while elapsed < LEAST_SAMPLE_SECONDS:
        entry.run()
        calls, elapsed = calls + 1, time.perf_counter() - start
    return 1000 * elapsed / calls


def _time_in_turns(contestants: list[tuple[Entry, Outcome]]) -> None:
    for _ in range(ROUNDS):
        for entry, outcome in contestants:
            if outcome.status == "ok" and sum(outcome.samples_ms) < 1000 * SECONDS_FOR_AN_ENTRY:
                try:
                    outcome.samples_ms.append(_sample_ms(entry))
                    outcome.median_ms = statistics.median(outcome.samples_ms)
                except Exception as problem:
                    outcome.fail(problem)


def _problem(own: Outcome, peers: list[Outcome]) -> str | None:
    if own.status != "ok":
        return f"{OURS}: {own.status}"
    statuses = {peer.status for peer in peers}
    return "no peer agrees" if "wrong" in statuses and "ok" not in statuses else None


@np.errstate(all="ignore")
def hold(workload: Workload, job: Job, peers: dict[str, Entries]) -> Result:
    expected = ours.expected(workload, job)
    outcomes: list[Outcome] = []
    contestants: list[tuple[Entry, Outcome]] = []
    for library, entries_of in {OURS: ours.entries, **peers}.items():
        try:
            entries = entries_of(workload, job)
        except Exception as problem:
            outcomes.append(Outcome(library, "failed").fail(problem))
            continue
        if not entries:
            outcomes.append(Outcome(library, "unsupported"))
        was_right = False
        for entry in entries:
            if not (entry.fallback and was_right):
                outcome = _check(library, entry, workload, job, expected)
                was_right |= outcome.status == "ok"
                outcomes.append(outcome)
                contestants.append((entry, outcome))

    own, *others = outcomes
    if not _problem(own, others):
        _time_in_turns(contestants)
    result = Result(outcomes, problem=_problem(own, others))
    times = [(peer.median_ms, peer.name) for peer in others if peer.median_ms]
    if times and own.median_ms:
        fastest_ms, result.fastest_peer = min(times)
        result.ratio = fastest_ms / own.median_ms
    return result
