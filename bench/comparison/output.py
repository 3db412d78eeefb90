"""What the commands share: common options, numbers as text, and the JSON file."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no positive integer")
    return int(text)


def parser_for(program: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=program, allow_abbrev=False, description=description)
    parser.add_argument("--json", metavar="FILE", type=Path, help="write the results here too")
    parser.add_argument(
        "--shrink",
        metavar="N",
        type=positive,
        default=1,
        help="do about N times less work, to try the command out; no target then applies",
    )
    parser.add_argument(
        "--system",
        action="store_true",
        help="install and build nothing: use python3 with its packages, and $MARKOV_LIBRARY or "
        "else the installed libmarkov. Otherwise the packages go under build-compare, and the "
        "library is built there unless $MARKOV_LIBRARY names one",
    )
    return parser


def figure(value: float | None, unit: str = "") -> str:
    """Three significant digits, or all those before the point."""
    if value is None:
        return "-"
    return (f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}") + unit


def save(path: Path | None, record: dict[str, Any]) -> None:
    """Call it first and after each result: a bad path fails early, and a cut run loses nothing."""
    if path:
        draft = path.with_name(path.name + ".part")
        draft.write_text(json.dumps(record, indent=1) + "\n")
        draft.replace(path)
