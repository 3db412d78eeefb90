"""The command line, the printed table and the JSON."""

from __future__ import annotations

import argparse
import contextlib
import re
import sys
import time
from dataclasses import asdict
from typing import Any

import libmarkov

from . import floors, ours, peers
from .answers import Expected
from .contest import Contests
from .contestant import Contestant, Outcome, Plan
from .output import figure, parser_for, save
from .rows import Machine, Row, rows_of
from .worker import WorkerError, describe, in_new_process
from .workloads import CORES, Job, Precision, Recipe, generate_all, recipes

LINE = "{:29}{:>8}{:>10}{:>9}{:>8}{:>7} {:10}{:>6}  {}"


def _parser() -> argparse.ArgumentParser:
    parser = parser_for(
        "bench/compare",
        "Checks libmarkov and its peers against each other, then times them. It fails if "
        "libmarkov fails or gives a wrong answer, but not if it misses a target.",
    )
    parser.add_argument(
        "--device",
        choices=["cpu", "opencl"],
        default="cpu",
        help="cpu (the default) runs float64 from NumPy arrays; opencl runs both precisions on "
        "resident data, and needs --system for peers that use the GPU",
    )
    parser.add_argument(
        "--only",
        metavar="PATTERN",
        default="",
        help="a regular expression to find in names such as long/em/float64",
    )
    parser.add_argument(
        "--peers", nargs="*", choices=peers.NAMES, default=peers.NAMES, help="the default is all"
    )
    return parser


def _plan(parser: argparse.ArgumentParser, options: argparse.Namespace) -> Plan:
    try:
        pattern = re.compile(options.only)
    except re.error as error:
        parser.error(f"--only {options.only!r} is no regular expression: {error}")
    every: dict[str, tuple[Recipe, Precision, Job]] = {
        f"{recipe.name}/{job}/{precision}": (recipe.shrunk(options.shrink), precision, job)
        for recipe in recipes(options.device)
        for precision in sorted(recipe.precisions)
        for job in recipe.jobs
        if precision == "float64" or options.device != "cpu"
    }
    chosen = {name: parts for name, parts in every.items() if pattern.search(name)}
    if not chosen:
        parser.error(f"--only {options.only!r} matches none of: {' '.join(every)}")
    widest = {recipe: precision for recipe, precision, _ in chosen.values()}
    generated = dict(zip(widest, generate_all(widest.items())))
    pairs = {(recipe, precision) for recipe, precision, _ in chosen.values()}
    workloads = {pair: generated[pair[0]].in_precision(pair[1]) for pair in pairs}
    return {name: (workloads[parts[:2]], parts[2]) for name, parts in chosen.items()}


def _expected(plan: Plan) -> dict[str, Expected | str]:
    """Each job's answer, or why there is none."""
    answers: dict[str, Expected | str] = {}
    for name, (workload, job) in plan.items():
        try:
            answers[name] = ours.expected(workload, job)
        except (libmarkov.MarkovError, MemoryError) as problem:
            answers[name] = f"no expected answer: {describe(problem)}"
    return answers


def _print(rows: dict[str, Row], outcomes: list[Outcome]) -> None:
    for name, row in rows.items():
        times = map(figure, (row.ms, row.from_host_ms, row.peer_ms))
        target = f"{row.target_ratio:g}x" if row.target_ratio else "-"
        share = f"{row.share:.1%}" if row.share else "-"
        cells = (*times, figure(row.ratio, "x"), target, row.verdict, share, row.peer or "")
        print(LINE.format(name, *cells).rstrip())
    for outcome in outcomes:
        if outcome.status != "ok":
            print(f"  {outcome.name} {outcome.status}: {outcome.detail[:100]}")


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    began, device = time.monotonic(), options.device
    record: dict[str, Any] = {"host_cores": CORES, "shrink": options.shrink}
    save(options.json, record)
    device_name = in_new_process(lambda: ours.device_name(device))
    rates = floors.rates_of(device, device_name)
    machine = Machine(device, device_name, rates, has_targets=options.shrink == 1)
    plan = _plan(parser, options)
    print(f"Device: {device_name}; host cores: {CORES}")

    libraries = [ours.NAME, *(name for name in peers.NAMES if name in options.peers)]
    sides = [Contestant(library, plan, device) for library in libraries]
    with contextlib.closing(Contests(sides, device)) as contests:
        answers = _expected(plan)
        versions = contests.wait_for_libraries()
        print("Libraries:", "; ".join(f"{name} {version}" for name, version in versions.items()))
        print(f"Ready after {time.monotonic() - began:.0f} s. Times are in milliseconds.")
        print(LINE.format("", "ours", "from host", "peer", "ratio", "target", "", "limit", ""))
        record |= {"device": device_name, "libraries": versions, "rates": rates and asdict(rates)}
        record |= {"rows": {}, "contests": {}}
        places = set()
        for name, (workload, job) in plan.items():
            expected = answers[name]
            outcomes, problem = (
                ([], expected) if isinstance(expected, str) else contests.hold(name, expected)
            )
            rows = rows_of(workload, job, outcomes, machine) if outcomes else {}
            _print(rows, outcomes)
            if problem:
                print(f"  {name} is not to be trusted: {problem}")
            places |= {f"{one.library} on {one.device}" for one in outcomes if one.median_ms}
            record["rows"] |= {label: asdict(row) for label, row in rows.items()}
            record["contests"][name] = {
                **{key: getattr(workload.recipe, key) for key in ("states", "sequences", "steps")},
                "problem": problem,
                "outcomes": [asdict(outcome) for outcome in outcomes],
            }
            save(options.json, record)
    print(f"Took {time.monotonic() - began:.0f} s:", "; ".join(sorted(places)))
    return int(any(contest["problem"] for contest in record["contests"].values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, WorkerError) as failure:
        sys.exit(f"bench/compare: {failure}")
