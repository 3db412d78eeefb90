"""The command line, the printed findings and the JSON."""

from __future__ import annotations

import argparse
import functools
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any

from comparison.ours import device_name
from comparison.output import figure, parser_for, positive, save
from comparison.worker import Worker, WorkerError, in_new_process
from comparison.workloads import CORES

from .choice import auto, auto_cold
from .cold import cold
from .fit import fit
from .measure import Finding, Settings
from .memory import memory
from .scaling import cliffs, linear, ragged, threads
from .tenfold import tenfold

Check = Callable[[Settings], Iterator[Finding]]
USUAL: list[Check] = [cold, threads, ragged, cliffs, auto, auto_cold, memory, linear, fit]
CHECKS = {check.__name__: check for check in [*USUAL, tenfold]}
# Of a check with more findings than this, only the worst are printed.
MOST_LINES = 24
WORST_LINES = 8


def _parser() -> argparse.ArgumentParser:
    parser = parser_for(
        "bench/check",
        "Measures libmarkov against itself, and prints each figure beside its limit.\n"
        "It fails if a check does not finish, but not if it misses a limit.\n\n"
        + "\n".join(f"  {name:10} {check.__doc__}" for name, check in CHECKS.items()),
    )
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("checks", nargs="*", metavar="CHECK", help="the default is all but tenfold")
    parser.add_argument(
        "--device",
        action="append",
        choices=["cpu", "opencl"],
        help="may be given twice; the default is cpu",
    )
    parser.add_argument("--precision", choices=["float64", "float32"], default="float64")
    parser.add_argument(
        "--seconds",
        type=positive,
        default=300,
        help="stop a check after this long, and keep what it found (300)",
    )
    return parser


def _findings(check: Check, settings: Settings, seconds: float) -> Iterator[Finding]:
    """Runs the check in a process of its own."""
    deadline = time.monotonic() + seconds
    with Worker(functools.partial(next, check(settings), None)) as worker:
        while finding := worker.call(deadline - time.monotonic()):
            yield finding if settings.shrink == 1 else replace(finding, most=None, least=None)


def _line(finding: Finding) -> str:
    limit = ""
    if finding.met is not None:
        bound = f">= {finding.least:g}" if finding.most is None else f"<= {finding.most:g}"
        limit = f"{bound} {'met' if finding.met else 'MISSED'}"
    notes = (
        f"{key}={figure(value) if isinstance(value, float) else value}"
        for key, value in finding.details.items()
        if key.endswith(("ms", "mb")) or key in ("chosen", "rounds", "converged", "starts")
    )
    return (
        f"  {finding.name:34} {figure(finding.value, finding.unit):>9} {limit:14} {' '.join(notes)}"
    )


def _print(findings: list[Finding]) -> None:
    if len(findings) > MOST_LINES:
        missed = sum(finding.met is False for finding in findings)
        print(f"  {missed} of {len(findings)} miss their limit. The worst:")
        findings = sorted(findings, key=lambda one: (one.met is not False, -one.value))[
            :WORST_LINES
        ]
    for finding in findings:
        print(_line(finding).rstrip())


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if unknown := [name for name in options.checks if name not in CHECKS]:
        parser.error(f"{unknown[0]!r} is none of: {' '.join(CHECKS)}")
    settings = Settings(
        tuple(sorted(set(options.device or ["cpu"]))), options.precision, options.shrink
    )
    names = {
        device: in_new_process(functools.partial(device_name, device))
        for device in settings.devices
    }
    print(f"Devices: {'; '.join(names.values())}; host cores: {CORES}; {settings.precision}")
    record: dict[str, Any] = asdict(settings) | {
        "devices": names,
        "host_cores": CORES,
        "checks": {},
    }
    save(options.json, record)
    for name in options.checks or [check.__name__ for check in USUAL]:
        began, findings = time.monotonic(), []
        result: dict[str, Any] = {"problem": None, "findings": []}
        record["checks"][name] = result
        try:
            for finding in _findings(CHECKS[name], settings, options.seconds):
                findings.append(finding)
                result["findings"].append(asdict(finding) | {"met": finding.met})
                save(options.json, record)
        except WorkerError as problem:
            result["problem"] = str(problem)
            save(options.json, record)
        ending = f", not finished: {result['problem']}" if result["problem"] else ""
        print(f"{name} ({time.monotonic() - began:.0f} s{ending})")
        _print(findings)
    return int(any(result["problem"] for result in record["checks"].values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, WorkerError) as failure:
        sys.exit(f"bench/check: {failure}")
