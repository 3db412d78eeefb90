"""The command line, the printed table and the JSON."""

from __future__ import annotations

import argparse
import functools
import math
import statistics
import sys
from typing import Any

import libmarkov
import numpy as np
from checks.measure import timed, warm
from comparison import ours
from comparison.output import figure, parser_for, positive, save
from comparison.workloads import CORES, Array

from . import volatility
from .volatility import Answer

PARTICLES, STEPS = 1_000_000, 100
TARGET_RATIOS = {"cpu": 5, "opencl": 200}
MOST_STANDARD_ERRORS = 6
LINE = "  {:12}{:>9}{:>17}{:>13}"


def _parser() -> argparse.ArgumentParser:
    parser = parser_for(
        "bench/compare-particles",
        f"Filters {STEPS} steps of stochastic volatility with {PARTICLES:,} particles in float64, "
        "with libmarkov and with vectorised NumPy on the host. Both give the log-likelihood and "
        "each step's mean and variance. It fails if those differ by more than "
        f"{MOST_STANDARD_ERRORS} standard errors, but not if libmarkov misses its target.",
    )
    parser.add_argument(
        "--device", choices=list(TARGET_RATIOS), default="cpu", help="the default is cpu"
    )
    parser.add_argument(
        "--samples",
        metavar="N",
        type=positive,
        default=3,
        help="the turns that each side takes; the default is 3",
    )
    return parser


def _our_filter(returns: Array, particles: int, device: str) -> Answer:
    result = libmarkov.particle_filter(
        libmarkov.StochasticVolatility(
            volatility.MEAN, volatility.PERSISTENCE, volatility.DEVIATION
        ),
        returns,
        particles=particles,
        resample_below=volatility.RESAMPLE_BELOW,
        engine=ours.shared_engine(device, "float64"),
    )
    assert result.covariances is not None
    moments = result.means.ravel(), result.covariances.ravel()
    return Answer(result.log_likelihood, *moments, result.resamplings)


def main() -> int:
    options = _parser().parse_args()
    particles = max(PARTICLES // options.shrink, 1000)
    record: dict[str, Any] = {"host_cores": CORES, "shrink": options.shrink}
    save(options.json, record)
    device_name = ours.device_name(options.device)
    print(f"Device: {device_name}; host cores: {CORES}; NumPy {np.__version__}")

    returns = volatility.generate(STEPS)
    own = functools.partial(_our_filter, returns, particles, options.device)
    peer = functools.partial(volatility.numpy_filter, returns, particles, seed=1)
    samples: dict[str, list[float]] = {ours.NAME: [], "numpy": []}
    answers: dict[str, Answer] = {}
    for _ in range(options.samples):
        for name, (ms, answer) in zip(samples, (warm(own), timed(peer))):
            samples[name].append(ms)
            answers[name] = answer

    difference = answers[ours.NAME].estimates - answers["numpy"].estimates
    errors = math.sqrt(2) * volatility.standard_errors(returns, particles)
    distance = float(np.max(np.abs(difference) / errors))
    agrees = distance <= MOST_STANDARD_ERRORS
    medians = {name: statistics.median(times) for name, times in samples.items()}
    ratio = medians["numpy"] / medians[ours.NAME]
    target = TARGET_RATIOS[options.device] if options.shrink == 1 and agrees else None
    verdict = "" if target is None else "met" if ratio >= target else "missed"

    goal = f", target {target}x {verdict}" if verdict else ""
    print(f"volatility ({particles:,} particles, {STEPS} steps): {figure(ratio, 'x')}{goal}")
    print(LINE.format("", "ms", "log-likelihood", "resamplings"))
    for name, answer in answers.items():
        found = f"{answer.log_likelihood:.4f}", answer.resamplings
        print(LINE.format(name, figure(medians[name]), *found))
    print(f"  The {len(errors)} estimates differ by at most {distance:.1f} standard errors.")
    if not agrees:
        print("  The answers disagree, so the times are not to be trusted.")
    record |= {
        "device": device_name,
        "libraries": {ours.NAME: libmarkov.__version__, "numpy": np.__version__},
        "particles": particles,
        "steps": STEPS,
        "ratio": ratio,
        "target_ratio": target,
        "verdict": verdict,
        "standard_errors_apart": distance if math.isfinite(distance) else None,
        "outcomes": {
            name: {
                "median_ms": medians[name],
                "samples_ms": samples[name],
                "log_likelihood": answer.log_likelihood,
                "resamplings": answer.resamplings,
            }
            for name, answer in answers.items()
        },
    }
    save(options.json, record)
    return int(not agrees)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, libmarkov.MarkovError) as failure:
        sys.exit(f"bench/compare-particles: {failure}")
