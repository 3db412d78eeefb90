"""Measures how fast the tool reads tables, and in how much memory.

Each figure is for a whole run of `markov score` with a one-state model on one thread: the file's
size over the least CPU time of three runs, user and system. Beside the reading, that includes
start-up, the page faults of the numbers kept, and scoring them. The files are written to a
temporary folder.
"""

from __future__ import annotations

import argparse
import os
import random
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

RUNS = 3
# The file repeats a stretch of about this many bytes.
STRETCH = 200_000


def number() -> str:
    return f"{random.gauss(100, 20):.6f}"


def date(row: int) -> str:
    return str(datetime(2000, 1, 1) + timedelta(minutes=row))


@dataclass
class Form:
    name: str
    header: str
    row: Callable[[int], str]
    encoding: str = "utf-8"


FORMS = [
    Form("One column", "x", lambda _: number()),
    Form("One column of single digits", "x", lambda _: str(random.randrange(10))),
    Form("A date and a number", "date,x", lambda row: f"{date(row)},{number()}"),
    Form(
        "A date, a label and a number, quoted",
        '"date","label","x"',
        lambda row: f'"{date(row)}","Acme, ""A"" shares","{number()}"',
    ),
    Form(
        "Semicolons and decimal commas",
        "date;x",
        lambda row: f"{date(row)};{number().replace('.', ',')}",
    ),
    Form("Tabs in UTF-16", "date\tx", lambda row: f"{date(row)}\t{number()}", "utf-16-le"),
    Form(
        "One of 100 columns",
        ",".join(["x", *(f"y{column}" for column in range(99))]),
        lambda _: ",".join(number() for _ in range(100)),
    ),
]


def write(path: Path, form: Form, size: int) -> None:
    rows = min(size, STRETCH) // len(form.row(0))
    stretch = "".join(form.row(row) + "\n" for row in range(rows)).encode(form.encoding)
    mark = "" if form.encoding == "utf-8" else "\ufeff"
    with path.open("wb") as file:
        file.write(f"{mark}{form.header}\n".encode(form.encoding))
        while file.tell() < size:
            file.write(stretch)


def measure(command: list[str | Path]) -> tuple[float, float]:
    """A run's CPU seconds and its peak megabytes."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise SystemExit(f"this failed: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="the markov executable")
    parser.add_argument("--megabytes", type=int, default=100, help="the size of each file")
    parser.add_argument("--only", default="", help="part of the name of the forms to measure")
    arguments = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data.csv"), Path(folder, "model.json")
        write(data, FORMS[0], 1000)
        fit = [arguments.tool, "fit", data, "--states", "1", "-o", model]
        subprocess.run(fit, check=True, capture_output=True)
        print("| File | MB/s | Peak MB |\n|---|---|---|")
        for form in FORMS:
            if arguments.only not in form.name:
                continue
            write(data, form, arguments.megabytes * 10**6)
            score = [arguments.tool, "score", model, data, "--device", "cpu", "--threads", "1"]
            seconds, peak = min(measure(score) for _ in range(RUNS))
            rate = data.stat().st_size / 1e6 / seconds
            print(f"| {form.name} | {rate:.0f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
