"""A contest's outcomes as rows of the table: our time beside the fastest peer's and the target."""

from __future__ import annotations

from dataclasses import dataclass

from . import ours
from .contestant import Outcome
from .floors import Rates, floor_ms
from .targets import target_of
from .workloads import Job, Workload


@dataclass(frozen=True)
class Machine:
    device: str
    name: str
    rates: Rates | None
    has_targets: bool


@dataclass
class Row:
    ms: float | None = None
    from_host_ms: float | None = None
    peer: str | None = None
    peer_ms: float | None = None
    ratio: float | None = None
    """The fastest peer's time over libmarkov's."""
    target_ratio: float | None = None
    target_ms: float | None = None
    verdict: str = ""
    floor_ms: float | None = None
    share: float | None = None
    """The floor over libmarkov's time."""


def _time(outcomes: list[Outcome], rounds: int, from_host: bool) -> float | None:
    own = (one for one in outcomes if one.library == ours.NAME and one.rounds == rounds)
    return next((one.median_ms for one in own if one.from_host == from_host), None)


def _row(
    workload: Workload, job: Job, label: str, outcomes: list[Outcome], machine: Machine
) -> Row:
    from_host = label == "step_from_host"
    rounds = max(one.rounds for one in outcomes) if label == "round" else 1
    row = Row(_time(outcomes, rounds, from_host))
    if job != "step":
        row.from_host_ms = _time(outcomes, rounds, from_host=True)
    # A peer's single round also stands for one within a longer fit.
    rivals = [
        one
        for one in outcomes
        if one.library != ours.NAME
        and one.median_ms
        and one.rounds <= rounds
        and one.from_host == from_host
    ]
    recipe = workload.recipe
    target = target_of(recipe.name, label, workload.precision, machine.device, machine.name)
    if target and machine.has_targets:
        row.target_ratio, row.target_ms = target.ratio, target.ms
        if target.quote:
            library, ms = target.quote
            # A GPU library that fell back on the host did not run as it did for the quote.
            places = {one.device for one in rivals if one.library == library}
            if not places - (set() if library == "hmmlearn" else {"cpu"}):
                rivals.append(Outcome(library, "quoted", median_ms=ms))
    if rivals:
        fastest = min(rivals, key=lambda one: one.median_ms or 0)
        row.peer, row.peer_ms = fastest.name, fastest.median_ms
    if machine.rates:
        row.floor_ms = floor_ms(workload, job, machine.rates, from_host)
    if row.ms:
        row.ratio = row.peer_ms and row.peer_ms / row.ms
        row.share = row.floor_ms and row.floor_ms / row.ms
        if row.ratio and row.target_ratio:
            in_time = row.target_ms and row.ms <= row.target_ms
            row.verdict = (
                "met" if row.ratio >= row.target_ratio else "time only" if in_time else "missed"
            )
    return row


def rows_of(
    workload: Workload, job: Job, outcomes: list[Outcome], machine: Machine
) -> dict[str, Row]:
    """By names such as long/round/float64."""
    labels = {"em": ["em", "round"], "step": ["step", "step_from_host"]}.get(job, [job])
    return {
        f"{workload.recipe.name}/{label}/{workload.precision}": _row(
            workload, job, label, outcomes, machine
        )
        for label in labels
    }
