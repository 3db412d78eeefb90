"""The command line, the printed table and the JSON."""

from __future__ import annotations

import argparse
import contextlib
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from comparison import ours
from comparison.contest import Contests
from comparison.contestant import Outcome
from comparison.output import figure, parser_for, positive, save
from comparison.rows import Row
from comparison.worker import WorkerError, in_new_process
from comparison.workloads import CORES, Array

from .jobs import Job, extended_stationary, generate, jobs_on
from .side import ChainSide
from .sides import scipy

EXAMPLES = """\
commands:
  bench/compare-chains --only stationary
      A dense random chain of 2,000 states, from the raw matrix, against QuantEcon. The error is
      the L1 distance from a reference in extended precision.
  bench/compare-chains --only pagerank
      A power-law graph of a million states and ten million edges, against SciPy's power
      iteration: with the matrix prepared, and from the adjacency matrix. The error is the L1
      residual, and each side gets the loosest tolerance that brings it to 1e-10.
  MARKOV_LIBRARY=build/lib/libmarkov.so bench/compare-chains --system --device opencl
      One of 100 steps of a vector through 100 million non-zeros, against PyTorch. The error is
      the L1 distance from PyTorch's answer in float64, or without PyTorch from SciPy's."""
LINE = "  {:34}{:>9}{:>10}  {}"
# Errors within this factor, or below a rounding of the total, count as equal accuracy.
EQUAL_ACCURACY = 2


def _parser() -> argparse.ArgumentParser:
    parser = parser_for(
        "bench/compare-chains",
        "Checks the answers of libmarkov and its peers, then times them. It fails if libmarkov\n"
        "fails or gives a wrong answer, but not if it misses a target.",
    )
    parser.epilog, parser.formatter_class = EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.add_argument(
        "--device",
        choices=["cpu", "opencl"],
        default="cpu",
        help="cpu (the default) runs the stationary distribution and PageRank; opencl runs the "
        "sparse steps, and needs --system for PyTorch",
    )
    parser.add_argument(
        "--only",
        metavar="PATTERN",
        default="",
        help="a regular expression to find in names such as power-law/sparse_step/float32",
    )
    parser.add_argument(
        "--degree",
        metavar="N",
        type=positive,
        default=10,
        help="the mean non-zeros in a row of a sparse step's matrix; the default is 10",
    )
    return parser


def _chosen(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Job]:
    every = jobs_on(options.device)
    try:
        chosen = [job for job in every if re.search(options.only, job.name)]
    except re.error as error:
        parser.error(f"--only {options.only!r} is no regular expression: {error}")
    if not chosen:
        names = " ".join(job.name for job in every)
        parser.error(f"--only {options.only!r} matches none of: {names}")
    return chosen


def _expected(job: Job, matrix: Any, contests: Contests) -> Array | None:
    if job.kind == "stationary":
        return extended_stationary(matrix)
    if job.kind != "sparse_step":
        return None
    try:
        return np.asarray(contests.ask(job.peer, "reference", job.matrix))
    except WorkerError as problem:
        print(f"The expected answer comes from SciPy: {problem}")
        return scipy.reference(matrix, "cpu")


def _row(job: Job, outcomes: list[Outcome], has_target: bool) -> Row:
    timed = [one for one in outcomes if one.median_ms]
    own = next((one for one in timed if one.library == ours.NAME), None)
    rivals = (one for one in timed if one.library != ours.NAME)
    peer = min(rivals, key=lambda one: one.median_ms or 0, default=None)
    row = Row(own.median_ms if own else None, target_ratio=job.target_ratio if has_target else None)
    if peer:
        row.peer, row.peer_ms = replace(peer, rounds=1).name, peer.median_ms
    if own and peer and row.ms and row.peer_ms:
        row.ratio = row.peer_ms / row.ms
        if row.target_ratio:
            row.verdict = "met" if row.ratio >= row.target_ratio else "missed"
            allowed = EQUAL_ACCURACY * max(peer.error or 0, sys.float_info.epsilon)
            if job.kind == "stationary" and (own.error or 0) > allowed:
                row.verdict = "missed: less accurate"
    return row


def _print(job: Job, matrix: Any, row: Row, outcomes: list[Outcome]) -> None:
    target = f", target {row.target_ratio:g}x {row.verdict}" if row.verdict else ""
    size = f"{matrix.shape[0]:,} states, {matrix.size:,} entries"
    print(f"{job.name} ({size}): {figure(row.ratio, 'x')}{target}")
    for one in outcomes:
        error = "-" if one.error is None else f"{one.error:.1e}"
        detail = one.detail if one.status == "ok" else f"{one.status}: {one.detail[:100]}"
        name = replace(one, rounds=1).name
        print(LINE.format(name, figure(one.median_ms), error, detail or one.device))


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    began, device, jobs = time.monotonic(), options.device, _chosen(parser, options)
    record: dict[str, Any] = {"host_cores": CORES, "shrink": options.shrink}
    save(options.json, record)
    device_name = in_new_process(lambda: ours.device_name(device))
    print(f"Device: {device_name}; host cores: {CORES}")
    names = list(dict.fromkeys(job.matrix for job in jobs))
    with ThreadPoolExecutor(len(names)) as pool:
        made = pool.map(lambda name: generate(name, options.shrink, options.degree), names)
        matrices = dict(zip(names, made))
    print(f"Inputs after {time.monotonic() - began:.0f} s.")

    libraries = [ours.NAME, *dict.fromkeys(job.peer for job in jobs)]
    sides = [ChainSide(library, jobs, matrices, device) for library in libraries]
    with contextlib.closing(Contests(sides, device)) as contests:
        versions = contests.wait_for_libraries()
        print("Libraries:", "; ".join(f"{name} {version}" for name, version in versions.items()))
        print(f"Ready after {time.monotonic() - began:.0f} s.")
        print(LINE.format("", "ms", "error", "").rstrip())
        record |= {"device": device_name, "libraries": versions, "rows": {}, "contests": {}}
        expected: dict[str, Array | None] = {}
        for job in jobs:
            matrix = matrices[job.matrix]
            if job.matrix not in expected:
                expected[job.matrix] = _expected(job, matrix, contests)
            outcomes, problem = contests.hold(job.name, expected[job.matrix])
            row = _row(job, outcomes, has_target=options.shrink == 1)
            _print(job, matrix, row, outcomes)
            if problem:
                print(f"  {job.name} is not to be trusted: {problem}")
            record["rows"][job.name] = asdict(row)
            record["contests"][job.name] = {
                "states": matrix.shape[0],
                "entries": int(matrix.size),
                "problem": problem,
                "outcomes": [asdict(outcome) for outcome in outcomes],
            }
            save(options.json, record)
    print(f"Took {time.monotonic() - began:.0f} s.")
    return int(any(contest["problem"] for contest in record["contests"].values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError, WorkerError) as failure:
        sys.exit(f"bench/compare-chains: {failure}")
