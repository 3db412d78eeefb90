"""One library's side of the contests, which runs in a process of its own."""

from __future__ import annotations

import importlib
import importlib.metadata
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import libmarkov
import numpy as np

from . import ours
from .answers import Entry, Expected, error
from .worker import describe
from .workloads import Job, Workload

Plan = dict[str, tuple[Workload, Job]]

OUR_TOLERANCE = {"float64": 1e-9, "float32": 1e-4}
# Wider, so that rounding alone does not put a fast peer out of the contest.
PEER_TOLERANCE = {"float64": 1e-6, "float32": 1e-3}


@dataclass
class Outcome:
    library: str
    status: Literal["ok", "wrong", "failed", "quoted"]
    mode: str = ""
    device: str = ""
    rounds: int = 1
    from_host: bool = False
    detail: str = ""
    error: float | None = None
    samples_ms: list[float] = field(default_factory=list)
    median_ms: float | None = None

    @property
    def name(self) -> str:
        notes = [self.mode, "quoted" * (self.status == "quoted"), "from host" * self.from_host]
        notes.append(f"{self.rounds} rounds" * (self.rounds > 1))
        return self.library + (f" ({', '.join(filter(None, notes))})" if any(notes) else "")

    def fail(self, problem: Exception) -> Outcome:
        self.status, self.median_ms, self.detail = "failed", None, describe(problem)
        return self


class Side:
    """What every kind of contest needs of a library. Subclasses add `prepare` and `check`."""

    def __init__(self, library: str, device: str) -> None:
        self.library, self._device = library, device
        self._entries: list[Entry] = []

    def __call__(self, method: str, *arguments: object) -> Any:
        with np.errstate(all="ignore"):
            return getattr(self, method)(*arguments)

    def version(self) -> str:
        if self.library == ours.NAME:
            return libmarkov.__version__
        return importlib.metadata.version(self.library)

    def _check_all(
        self, entries: Iterable[Entry], measure: Callable[[Entry, Any], float], tolerance: float
    ) -> list[Outcome]:
        """Gives an outcome for each entry that it keeps for `sample_ms`, and warms those up.

        `measure` gives the error of an entry's result.
        """
        outcomes: list[Outcome] = []
        for entry in entries:
            if not (entry.fallback and outcomes[-1].status == "ok"):
                outcomes.append(self._check(entry, measure, tolerance))
                self._entries.append(entry)
        return outcomes

    def _check(
        self, entry: Entry, measure: Callable[[Entry, Any], float], tolerance: float
    ) -> Outcome:
        outcome = Outcome(
            self.library, "ok", entry.mode, entry.device, entry.rounds, entry.from_host
        )
        try:
            result = entry.run()
            distance = measure(entry, result)
            outcome.detail = entry.detail(result)
        except Exception as problem:
            return outcome.fail(problem)
        outcome.error = distance if math.isfinite(distance) else None
        if not distance <= tolerance:
            outcome.status, outcome.detail = "wrong", f"off by {distance:.1e}"
        return outcome

    def sample_ms(self, index: int, least_seconds: float) -> float:
        """The time of one call, or the mean of quick ones after one that wakes the device."""
        entry = self._entries[index]
        start = time.perf_counter()
        entry.run()
        calls, elapsed = 1, time.perf_counter() - start
        if elapsed < least_seconds:
            calls, elapsed, start = 0, 0.0, time.perf_counter()
        while elapsed < least_seconds:
            entry.run()
            calls, elapsed = calls + 1, time.perf_counter() - start
        return 1000 * elapsed / calls / entry.rounds


class Contestant(Side):
    def __init__(self, library: str, plan: Plan, device: str) -> None:
        super().__init__(library, device)
        self._plan = plan

    @property
    def _module(self) -> Any:
        if self.library == ours.NAME:
            return ours
        return importlib.import_module(f"{__package__}.peers.{self.library}")

    def prepare(self, seconds: float) -> None:
        if prepare := getattr(self._module, "prepare", None):
            prepare(list(self._plan.values()), self._device, seconds)

    def check(self, name: str, expected: Expected) -> list[Outcome]:
        self._entries = []
        workload, job = self._plan[name]
        tolerances = OUR_TOLERANCE if self.library == ours.NAME else PEER_TOLERANCE
        return self._check_all(
            self._module.entries(workload, job, self._device),
            lambda entry, result: error(workload, job, entry, result, expected),
            tolerances[workload.precision],
        )
