"""The command line, the printed tables and the JSON."""

from __future__ import annotations

import argparse
import importlib.util
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

if importlib.util.find_spec("torch") is None:
    sys.exit("bench/compare-networks: PyTorch is missing; leave out --system to have it installed")

import libmarkov
import torch
from comparison import ours
from comparison.output import figure, parser_for, positive, save
from comparison.peers.torch import Place
from comparison.workloads import CORES, Precision

from . import epoch, norms
from .sides import Sides

DETAILS = f"""\
parts:
  epoch/float32, epoch/float64
      An epoch of {epoch.LAYERS} over {epoch.ROWS:,} rows of {epoch.INPUTS}, shuffled,
      with Adam and batches of {epoch.BATCH_SIZE}. libmarkov's time is a whole call of train().
      PyTorch is eager, and its data, network and optimiser are ready on the device. The
      loss is on held-out rows, and must be within {epoch.MOST_LOSS_DIFFERENCE:.0%} of PyTorch's.
  batch_norm/{{last,first}}/{{training,inference}}, layer_norm
      Forward and backward over 2^30 bytes of float32: 1048576 x 256 with the channels last,
      256 x 256 x 64 x 64 with them first, and 262144 x 1024. libmarkov's time is that of the
      arithmetic, as it reports it; "call" adds the checks and the copies. PyTorch's includes
      allocating its result. The share is of the bandwidth of PyTorch's copy, and counts each
      array once: a read and a write forward, and two reads and a write backward."""
EPOCHS: dict[str, Precision] = {"epoch/float32": "float32", "epoch/float64": "float64"}
LEAST_BATCHES = 40
TARGET_RATIO, TARGET_SHARE = 1, 0.6
EPOCH_LINE = "  {:30}{:>9}{:>13}{:>9}  {}"
NORM_LINE = "  {:37}{:>8}{:>9}{:>10}{:>8}{:>8}{:>9}  {}"
WRONG = "WRONG ANSWER"

Results = Iterator[tuple[str, dict[str, Any]]]


def _parser() -> argparse.ArgumentParser:
    parser = parser_for(
        "bench/compare-networks",
        "Times an epoch of training, and the normalisations, with libmarkov and with PyTorch.\n"
        "It fails if their answers disagree, but not if libmarkov misses a target.",
    )
    parser.epilog, parser.formatter_class = DETAILS, argparse.RawDescriptionHelpFormatter
    parser.add_argument(
        "--device",
        choices=["cpu", "opencl"],
        default="cpu",
        help="cpu (the default), or opencl, with PyTorch on CUDA",
    )
    parser.add_argument(
        "--only",
        metavar="PATTERN",
        default="",
        help="a regular expression to find in the names of the parts, such as epoch or norm",
    )
    parser.add_argument(
        "--samples",
        metavar="N",
        type=positive,
        default=5,
        help="the epochs that each entry is timed for, after one more; the default is 5",
    )
    return parser


def _chosen(parser: argparse.ArgumentParser, pattern: str) -> list[str]:
    every = [*EPOCHS, *(case.name for case in norms.CASES)]
    try:
        chosen = [name for name in every if re.search(pattern, name)]
    except re.error as error:
        parser.error(f"--only {pattern!r} is no regular expression: {error}")
    if not chosen:
        parser.error(f"--only {pattern!r} matches none of: {' '.join(every)}")
    return chosen


def _verdict(agrees: bool, value: float, target: float | None, target_text: str) -> str:
    if not agrees:
        return WRONG
    return "" if target is None else f"{target_text} {'met' if value >= target else 'missed'}"


def _epochs(names: list[str], options: argparse.Namespace, has_target: bool) -> Results:
    rows = max(epoch.ROWS // options.shrink, LEAST_BATCHES * epoch.BATCH_SIZE)
    examples = epoch.generate(rows)
    for name in names:
        outcomes = epoch.compare(Sides(options.device, EPOCHS[name]), *examples, options.samples)
        print(f"\n{name} ({rows:,} rows)")
        print(EPOCH_LINE.format("", "ms", "torch / this", "loss", "").rstrip())
        for entry, outcome in outcomes.items():
            ratio = outcomes[epoch.PEER].median_ms / outcome.median_ms
            target = TARGET_RATIO if has_target and entry == epoch.OURS else None
            verdict = _verdict(outcome.agrees, ratio, target, f"{TARGET_RATIO}x")
            figures = figure(outcome.median_ms), figure(ratio, "x"), f"{outcome.loss:.4f}"
            print(EPOCH_LINE.format(entry, *figures, verdict).rstrip())
            yield f"{name}/{entry}", dict(asdict(outcome), rows=rows, ratio=ratio, verdict=verdict)


def _norms(cases: list[norms.Case], options: argparse.Namespace, has_target: bool) -> Results:
    arrays = norms.Arrays(Sides(options.device, "float32"), max(norms.IMAGES // options.shrink, 1))
    copy_ms = arrays.copy_ms()
    copy_speed = 2 * arrays.bytes / copy_ms / 1e6
    print(f"\nnormalisations ({arrays.bytes:,} bytes of float32)")
    print(f"  A copy takes {figure(copy_ms)} ms: {figure(copy_speed)} GB/s read and written.")
    yield "copy", dict(bytes=arrays.bytes, ms=copy_ms, gigabytes_per_second=copy_speed)
    print(NORM_LINE.format("", "ms", "call ms", "torch ms", "GB/s", "share", "error", "").rstrip())
    for case in cases:
        for direction, outcome in arrays.compare(case):
            name, speed = f"{case.name}/{direction}", outcome.bytes_moved / outcome.ms / 1e6
            share, target = speed / copy_speed, TARGET_SHARE if has_target else None
            agrees = outcome.error <= norms.MOST_ERROR
            verdict = _verdict(agrees, share, target, f"{TARGET_SHARE:.0%}")
            figures = map(figure, (outcome.ms, outcome.call_ms, outcome.peer_ms, speed))
            texts = *figures, figure(100 * share, "%"), f"{outcome.error:.0e}", verdict
            print(NORM_LINE.format(name, *texts).rstrip())
            yield name, dict(asdict(outcome), share=share, verdict=verdict)


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    chosen = _chosen(parser, options.only)
    results: dict[str, dict[str, Any]] = {}
    record: dict[str, Any] = {"host_cores": CORES, "shrink": options.shrink, "results": results}
    save(options.json, record)
    on_gpu = Place("float32", options.device).is_gpu
    devices = {
        ours.NAME: ours.device_name(options.device),
        "torch": torch.cuda.get_device_name() if on_gpu else ours.device_name("cpu"),
    }
    versions = {ours.NAME: libmarkov.__version__, "torch": str(torch.__version__)}
    record |= {"devices": devices, "libraries": versions}
    for library, device in devices.items():
        print(f"{library} {versions[library]} on {device}; host threads: {CORES}")

    has_target = options.shrink == 1 and on_gpu == (options.device == "opencl")
    parts = []
    if names := [name for name in chosen if name in EPOCHS]:
        parts.append(_epochs(names, options, has_target))
    if cases := [case for case in norms.CASES if case.name in chosen]:
        parts.append(_norms(cases, options, has_target and on_gpu))
    for part in parts:
        for name, result in part:
            # JSON has no NaN, which a wrong answer may bring.
            results[name] = {
                key: None if isinstance(value, float) and not math.isfinite(value) else value
                for key, value in result.items()
            }
            save(options.json, record)
    return int(any(result.get("verdict") == WRONG for result in results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, libmarkov.MarkovError) as failure:
        sys.exit(f"bench/compare-networks: {failure}")
