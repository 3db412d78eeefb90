"""Checks that every binding loads the model that each one saved, and scores it correctly.

Usage: exchange.py BUILD_DIR LANGUAGE...
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import NormalDist

BINDINGS = Path(__file__).resolve().parent.parent
SKIPPED = 77

with open(BINDINGS.parent / "examples/data/nile.csv") as file:
    NILE = [float(row["volume"]) for row in csv.DictReader(file)]


def scalar(value):
    return scalar(value[0]) if isinstance(value, list) else value


def forward(path):
    """The log-likelihood of the Nile series under a saved model, by the textbook recursion."""
    model = json.loads(path.read_text())["parameters"]
    states = [
        NormalDist(scalar(mean), math.sqrt(scalar(variance)))
        for mean, variance in zip(model["means"], model["covariances"])
    ]
    predicted, total = model["initial"], 0.0
    for volume in NILE:
        joint = [p * state.pdf(volume) for p, state in zip(predicted, states)]
        total += math.log(sum(joint))
        predicted = [
            sum(p * move for p, move in zip(joint, column)) / sum(joint)
            for column in zip(*model["transitions"])
        ]
    return total


def run(language, *arguments):
    """The binding's output, or None if it is skipped."""
    command = [BINDINGS / language / "test", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if result.returncode == SKIPPED:
        return None
    result.check_returncode()
    return result.stdout


def main(build, *languages):
    with tempfile.TemporaryDirectory() as folder:
        paths = {language: Path(folder, f"{language}.json") for language in languages}
        present = [
            name for name in languages if run(name, build, "--save", paths[name]) is not None
        ]
        for writer in present:
            expected = forward(paths[writer])
            for reader in present:
                score = float(run(reader, build, "--load", paths[writer]))
                print(f"{writer} to {reader}: {score}")
                if not math.isclose(score, expected, rel_tol=1e-10):
                    sys.exit(f"The model's log-likelihood is {expected}")
    return 0 if len(present) == len(languages) else SKIPPED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
