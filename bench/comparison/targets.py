"""What each job should reach, and the peers' times that are quoted where a peer does not run."""

from __future__ import annotations

from dataclasses import dataclass

from .workloads import Precision


@dataclass(frozen=True)
class Target:
    ratio: float
    """The least speed, against the fastest peer's."""
    ms: float | None = None
    """The most time on an H100."""
    quote: tuple[str, float] | None = None
    """The fastest peer in an earlier run on an H100 80GB HBM3, and its milliseconds."""


# In float32, then in float64.
_GPU: dict[str, tuple[Target, Target | None]] = {
    "long/score": (Target(5, 0.23, ("dynamax", 1.17)), Target(3, None, ("dynamax", 3.62))),
    "long/em": (Target(5, 0.55, ("dynamax", 2.74)), Target(3, None, ("dynamax", 9.63))),
    "long/viterbi": (Target(50, 2, ("hmmlearn", 99)), Target(3, None, ("hmmlearn", 99))),
    "fleet/score": (Target(8, 1.4, ("dynamax", 11.3)), Target(3, None, ("dynamax", 14.0))),
    "fleet/em": (Target(8, 5.5, ("dynamax", 44.2)), Target(3, None, ("dynamax", 67.9))),
    "fleet/viterbi": (Target(5, 4, ("torbi", 20.3)), Target(3, None, ("dynamax", 41.5))),
    "single/score": (Target(1.4, 8, ("dynamax", 11.1)), Target(1, None, ("dynamax", 11.2))),
    "single/viterbi": (Target(2.5, 9, ("dynamax", 22.8)), Target(1, None, ("dynamax", 24.8))),
    "wide/score": (Target(1.25, 12, ("dynamax", 15.3)), Target(1, None, ("dynamax", 15.6))),
    "wide/viterbi": (Target(4, 20, ("torbi", 81.6)), Target(1, None, ("dynamax", 171))),
    "pitch/viterbi": (Target(4, 75, ("torbi", 303)), None),
    "chain/step": (Target(0.9, 38, ("torch", 34.5)), None),
    "chain/step_from_host": (Target(8, 150, ("markovgpu", 1211)), None),
}

_CPU: dict[str, dict[str, float]] = {
    "long": {"score": 10, "em": 10, "viterbi": 15},
    "fleet": {"score": 5, "em": 7, "viterbi": 20},
    "single": {"score": 1, "viterbi": 8},
    "wide": {"score": 1.5, "viterbi": 12},
    "sticky": {"score": 3, "em": 3, "viterbi": 3},
    "banded": {"score": 3, "em": 3, "viterbi": 3},
    "tiny": {"score": 5},
}


def target_of(
    workload: str, job: str, precision: Precision, device: str, name: str
) -> Target | None:
    """`name` is the device's. A round within a longer fit has the target of EM."""
    job = "em" if job == "round" else job
    if device == "cpu":
        return Target(_CPU[workload][job])
    target = _GPU.get(f"{workload}/{job}", (None, None))[precision == "float64"]
    return target if target is None or "H100" in name else Target(target.ratio)
