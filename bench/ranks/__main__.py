"""The command line, the launches, the printed table and the JSON."""

from __future__ import annotations

import argparse
import math
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import libmarkov
import numpy as np
from comparison import ours
from comparison.contestant import OUR_TOLERANCE
from comparison.output import figure, parser_for, positive, save
from comparison.workloads import CORES, Array, generate, named

from .rank import Order, Result, answer_of

# Each fleet's recipe is that of a device, and its fit takes so many rounds.
FLEETS = {"full": ("opencl", 5), "small": ("cpu", 16)}
TARGET_RANKS, TARGET_EFFICIENCY = 8, 0.8
SECONDS_FOR_A_LAUNCH = 300
# For one machine, which may be a container. Variables that are already set come first.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
}
LINE = "  {:7}{:>6}{:>10}{:>12}{:>10}{:>11}{:>14}{:>13}{:>9}  {}"
HEADINGS = "", "ranks", "round ms", "efficiency", "fit ms", "exchanges", "rank 0 bytes"


def _parser() -> argparse.ArgumentParser:
    parser = parser_for(
        "bench/scale-ranks",
        "Fits the fleet in float64 on single-threaded MPI ranks, each with its share of the "
        "sequences, and gives a round's median time and traffic. Efficiency is one rank's time "
        "over the ranks times their time. It fails if a fit differs from that of a single process "
        "by more than 1e-9, but not if it misses the target. It needs mpirun and libmarkov_mpi.",
    )
    parser.add_argument(
        "--ranks",
        metavar="N",
        type=positive,
        nargs="+",
        default=[2, 4, 8],
        help="what to compare one rank with; the default is 2 4 8",
    )
    parser.add_argument(
        "--only",
        choices=list(FLEETS),
        help="full has 4,096 sequences of 1,000 steps, and small has 256",
    )
    return parser


def _prepare(name: str, shrink: int, folder: Path) -> tuple[Order, Array]:
    """Writes a fleet's values, and gives its order and the answer of a single process."""
    device, rounds = FLEETS[name]
    workload = generate(named("fleet", device).shrunk(shrink), "float64")
    np.save(folder / f"{name}.npy", workload.batch)
    recipe = workload.recipe
    print(f"{name}: {recipe.sequences:,} sequences of {recipe.steps:,} steps, {rounds} rounds")
    start = ours.model_of(workload, ours.shared_engine("cpu", "float64"))
    alone = libmarkov.fit(
        workload.values, lengths=workload.lengths, start=start, max_rounds=rounds, tolerance=-1
    )
    return Order(name, start.to_json(), rounds), answer_of(alone)


def _launch(ranks: int, folder: Path) -> list[Result]:
    crowded = {"OMPI_MCA_mpi_yield_when_idle": str(int(ranks > CORES))}
    environment = {**OPEN_MPI, **crowded, **os.environ, "OPENBLAS_NUM_THREADS": "1"}
    command = ["mpirun", "--timeout", str(SECONDS_FOR_A_LAUNCH), "-np", str(ranks), sys.executable]
    command += ["-m", f"{__package__}.rank", str(folder)]
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True)
    return [Result(**fields) for fields in pickle.loads((folder / "results").read_bytes())]


def _row(result: Result, alone: Result, expected: Array, has_target: bool) -> dict[str, Any]:
    ranks, ms = len(result.bytes_sent), statistics.median(result.round_ms)
    efficiency = statistics.median(alone.round_ms) / (ranks * ms)
    error = float(np.max(np.abs(result.answer - expected) / np.maximum(np.abs(expected), 1)))
    verdict = ""
    if not error <= OUR_TOLERANCE["float64"]:
        verdict = "wrong"
    elif has_target and ranks == TARGET_RANKS:
        verdict = "met" if efficiency >= TARGET_EFFICIENCY else "missed"
    return {
        "round_ms": ms,
        "samples_ms": result.round_ms,
        "efficiency": efficiency,
        "fit_ms": result.fit_ms,
        "exchanges": result.exchanges,
        "bytes_sent": result.bytes_sent,
        "error": error if math.isfinite(error) else None,
        "verdict": verdict,
    }


def _print(name: str, row: dict[str, Any]) -> None:
    root, *others = row["bytes_sent"]
    times = figure(row["round_ms"]), f"{row['efficiency']:.0%}", figure(row["fit_ms"])
    traffic = f"{row['exchanges']:g}", f"{root:,.0f}", figure(max(others, default=None))
    error = "-" if row["error"] is None else f"{row['error']:.0e}"
    verdict = row["verdict"]
    if verdict in ("met", "missed"):
        verdict = f"target {TARGET_EFFICIENCY:.0%} {verdict}"
    print(LINE.format(name, 1 + len(others), *times, *traffic, error, verdict).rstrip())


def main(folder: Path) -> int:
    options = _parser().parse_args()
    began = time.monotonic()
    record: dict[str, Any] = {"host_cores": CORES, "shrink": options.shrink, "rows": {}}
    save(options.json, record)
    record["device"] = ours.device_name("cpu")
    print(f"Device: {record['device']}; host cores: {CORES}")
    names = [options.only] if options.only else list(FLEETS)
    orders, answers = zip(*(_prepare(name, options.shrink, folder) for name in names))
    (folder / "orders").write_bytes(pickle.dumps(orders))
    print(LINE.format(*HEADINGS, "other bytes", "error", "").rstrip())
    baselines: list[Result] = []
    for ranks in sorted({1, *options.ranks}):
        results = _launch(ranks, folder)
        baselines = baselines or results
        has_target = options.shrink == 1 and ranks <= CORES
        for name, result, alone, expected in zip(names, results, baselines, answers):
            row = record["rows"][f"{name}/{ranks}"] = _row(result, alone, expected, has_target)
            _print(name, row)
        save(options.json, record)
    print(f"Took {time.monotonic() - began:.0f} s.")
    return int(any(row["verdict"] == "wrong" for row in record["rows"].values()))


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as scratch:
            sys.exit(main(Path(scratch)))
    except (OSError, subprocess.CalledProcessError, libmarkov.MarkovError) as failure:
        sys.exit(f"bench/scale-ranks: {failure}")
