"""The contests: for each job, checks every library's entries and times those that are right."""

from __future__ import annotations

import statistics
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from . import ours
from .contestant import Outcome, Side
from .worker import Worker, WorkerError


@dataclass(frozen=True)
class Pace:
    turns: int
    least_sample_seconds: float
    seconds_for_an_entry: float
    """It takes no further turn after this."""
    patience_seconds: float
    """A library that is silent for this long is stopped, and fails the job."""


# A GPU's times are steadier than a shared processor's.
CPU_PACE = Pace(7, 0.05, 10, 120)
# Ten EM rounds of banded, which a GPU takes one step after another, last minutes.
GPU_PACE = Pace(5, 0.02, 0.6, 300)
SECONDS_TO_PREPARE = 100
# A library's threads spin for a while after its turn, and would slow the next one's.
SECONDS_BETWEEN_TURNS = 0.03


class Contests:
    """Starts the libraries, which load and compile side by side until `wait_for_libraries`."""

    def __init__(self, sides: Iterable[Side], device: str) -> None:
        self._device = device
        self._pace = CPU_PACE if device == "cpu" else GPU_PACE
        self._workers = {side.library: Worker(side) for side in sides}
        self._ready_by = time.monotonic() + SECONDS_TO_PREPARE
        for worker in self._workers.values():
            worker.begin("prepare", SECONDS_TO_PREPARE / 2)

    def wait_for_libraries(self) -> dict[str, str]:
        """Gives each library's version, or why it is absent."""
        versions = {}
        for name, worker in list(self._workers.items()):
            try:
                worker.finish(self._ready_by - time.monotonic())
                versions[name] = worker.call(self._pace.patience_seconds, "version")
            except WorkerError as problem:
                versions[name] = f"absent ({problem})"
                if name != ours.NAME:
                    self._workers.pop(name).close()
        return versions

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()

    def ask(self, library: str, method: str, *arguments: object) -> Any:
        """Calls a method of one library's side."""
        if library not in self._workers:
            raise WorkerError(f"{library} is absent")
        return self._workers[library].call(self._pace.patience_seconds, method, *arguments)

    def hold(self, name: str, expected: object) -> tuple[list[Outcome], str | None]:
        """Also says why libmarkov's answer cannot be trusted, if so."""
        entries: list[tuple[int, Outcome]] = []
        for library, worker in self._workers.items():
            try:
                entries += enumerate(
                    worker.call(self._pace.patience_seconds, "check", name, expected)
                )
            except WorkerError as problem:
                entries.append((0, Outcome(library, "failed").fail(problem)))
        outcomes = [outcome for _, outcome in entries]
        theirs = {outcome.status for outcome in outcomes if outcome.library != ours.NAME}
        # The expected answer is the CPU back end's own, so there only a peer can vouch for it.
        if self._device == "cpu" and "wrong" in theirs and "ok" not in theirs:
            return outcomes, "no peer agrees"
        for _ in range(self._pace.turns):
            for index, outcome in entries:
                self._take_turn(index, outcome)
        own = (outcome for outcome in outcomes if outcome.library == ours.NAME)
        return outcomes, next(
            (f"{one.name}: {one.status}" for one in own if one.status != "ok"), None
        )

    def _take_turn(self, index: int, outcome: Outcome) -> None:
        pace, worker = self._pace, self._workers[outcome.library]
        spent = sum(outcome.samples_ms) * outcome.rounds / 1000
        if outcome.status != "ok" or spent > pace.seconds_for_an_entry:
            return
        time.sleep(SECONDS_BETWEEN_TURNS if self._device == "cpu" else 0)
        try:
            sample = worker.call(
                pace.patience_seconds, "sample_ms", index, pace.least_sample_seconds
            )
        except WorkerError as problem:
            outcome.fail(problem)
            return
        outcome.samples_ms.append(sample)
        outcome.median_ms = statistics.median(outcome.samples_ms)
