"""The command line, the printed table and the JSON."""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import libmarkov

from . import contest, ours, peers
from .workloads import Precision, generate, recipes


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/compare",
        allow_abbrev=False,
        description="Checks libmarkov and its peers against each other, then times them. It "
        "installs the peers under build-compare, and builds the library there unless "
        "$MARKOV_LIBRARY names one. It fails if libmarkov fails or every peer disagrees with it.",
    )
    parser.add_argument(
        "--device",
        choices=["cpu", "opencl"],
        default="cpu",
        help="cpu (the default) runs float64 from NumPy arrays; opencl runs both precisions on "
        "resident data",
    )
    parser.add_argument(
        "--only",
        metavar="PATTERN",
        default="",
        help="a regular expression to find in names such as long/em/float64",
    )
    parser.add_argument("--json", metavar="FILE", type=Path, help="write the results here too")
    parser.add_argument(
        "--system",
        action="store_true",
        help="install and build nothing: use python3 with its packages, and $MARKOV_LIBRARY or "
        "else the installed libmarkov. The pinned JAX has no GPU support, so use this on a GPU",
    )
    return parser


def _print(name: str, result: contest.Result) -> None:
    verdict = result.problem or "no peer to compare with"
    if result.ratio:
        verdict = f"{result.ratio:.2f}x the speed of {result.fastest_peer}"
    print(f"\n{name}: {verdict}")
    for outcome in result.outcomes:
        time = f"{outcome.median_ms:.4f} ms" if outcome.median_ms else outcome.status
        print(f"  {outcome.name:20}{time:>15}  {outcome.device}  {outcome.detail}".rstrip())
    sys.stdout.flush()


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    try:
        pattern = re.compile(options.only)
    except re.error as error:
        parser.error(f"--only {options.only!r} is no regular expression: {error}")
    precisions: list[Precision] = ["float64"] if options.device == "cpu" else ["float32", "float64"]
    plan = [
        (recipe, precision, {job: f"{recipe.name}/{job}/{precision}" for job in recipe.jobs})
        for recipe in recipes(options.device)
        for precision in precisions
    ]
    every_name = [name for _, _, names in plan for name in names.values()]
    if not any(map(pattern.search, every_name)):
        parser.error(f"--only {options.only!r} matches none of: {' '.join(every_name)}")

    present, versions = peers.load()
    device, cores = ours.device_name(options.device), len(os.sched_getaffinity(0))
    print(f"Device: {device}; host cores: {cores}")
    print("Peers:", ", ".join(f"{name} {version}" for name, version in versions.items()))
    results: dict[str, Any] = {}
    record = {"device": device, "host_cores": cores, "peers": versions, "results": results}

    def save() -> None:
        """Runs first and after each job, so a bad path fails early and a cut run loses nothing."""
        if options.json:
            options.json.write_text(json.dumps(record, indent=2) + "\n")

    save()
    for recipe, precision, names in plan:
        chosen = {job: name for job, name in names.items() if pattern.search(name)}
        if not chosen:
            continue
        workload = generate(recipe, options.device, precision)
        sizes = {key: getattr(recipe, key) for key in ("states", "sequences", "steps", "features")}
        for job, name in chosen.items():
            result = contest.hold(workload, job, present)
            _print(name, result)
            results[name] = sizes | asdict(result)
            save()
    return int(any(result["problem"] for result in results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, libmarkov.MarkovError) as failure:
        sys.exit(f"bench/compare: {failure}")
