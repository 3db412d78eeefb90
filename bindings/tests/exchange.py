"""Checks that every binding loads what each one saved, and gets the right results from it.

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


def forward(model, densities):
    """The log-likelihood of rows of densities, by the textbook recursion."""
    predicted, total = model["initial"], 0.0
    for row in densities:
        joint = [p * density for p, density in zip(predicted, row)]
        total += math.log(sum(joint))
        predicted = [
            sum(p * move for p, move in zip(joint, column)) / sum(joint)
            for column in zip(*model["transitions"])
        ]
    return total


def gaussian_score(model):
    states = [
        NormalDist(scalar(mean), math.sqrt(scalar(variance)))
        for mean, variance in zip(model["means"], model["covariances"])
    ]
    return forward(model, [[state.pdf(volume) for state in states] for volume in NILE])


def classify(network, row):
    """The probabilities that the layers "batch_norm,dense:4,tanh,dense:2" give."""

    def dense(values, layer):
        return [
            bias + sum(value * weight for value, weight in zip(values, column))
            for bias, column in zip(network[f"biases_{layer}"], zip(*network[f"weights_{layer}"]))
        ]

    norm = [network[f"{name}_0"] for name in ("running_mean", "running_variance", "scale", "shift")]
    standard = [
        (value - mean) / math.sqrt(variance + 1e-5) * scale + shift
        for value, mean, variance, scale, shift in zip(row, *norm)
    ]
    odds = [math.exp(value) for value in dense([math.tanh(x) for x in dense(standard, 1)], 3)]
    return [value / sum(odds) for value in odds]


def hybrid_score(model):
    """Each window is the year before and the year itself, and the first repeats its year."""
    posteriors = [classify(model, window) for window in zip([NILE[0], *NILE], NILE)]
    priors = model["state_priors"]
    return forward(model, [[p / prior for p, prior in zip(row, priors)] for row in posteriors])


def results(folder):
    """What --load should print, from the saved parameters alone."""
    model, hybrid, network = (
        json.loads((folder / f"{name}.json").read_text())["parameters"]
        for name in ("model", "hybrid", "network")
    )
    outputs = [p for volume in NILE for p in classify(network, [volume])]
    return [gaussian_score(model), hybrid_score(hybrid), *outputs]


def compare(title, found, expected):
    if len(found) != len(expected):
        sys.exit(f"{title}: there are {len(found)} results, but should be {len(expected)}")
    for index, (value, wanted) in enumerate(zip(found, expected)):
        if not math.isclose(value, wanted, rel_tol=1e-10):
            sys.exit(f"{title}: result {index} is {value}, but should be {wanted}")
    print(f"{title}: {len(found)} results agree")


def run(language, *arguments):
    """The binding's output, or None if it is skipped."""
    command = [BINDINGS / language / "test", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if result.returncode == SKIPPED:
        return None
    result.check_returncode()
    return result.stdout


def main(build, *languages):
    with tempfile.TemporaryDirectory() as root:
        folders = {language: Path(root, language) for language in languages}
        for folder in folders.values():
            folder.mkdir()
        present = [
            name for name in languages if run(name, build, "--save", folders[name]) is not None
        ]
        for writer in present:
            expected = results(folders[writer])
            # The same options and seeds must mean the same in every language.
            if writer != present[0]:
                compare(f"{writer} trains as {present[0]}", expected, results(folders[present[0]]))
            for reader in present:
                printed = run(reader, build, "--load", folders[writer]).split()
                compare(f"{writer} to {reader}", [float(value) for value in printed], expected)
    return 0 if len(present) == len(languages) else SKIPPED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
