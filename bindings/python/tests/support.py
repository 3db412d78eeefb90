"""What several test modules share."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import libmarkov

ROOT = Path(__file__).resolve().parents[3]
STICKY = [[0.75, 0.25], [0.25, 0.75]]
# The probability of the symbols 0, 0, 1 under sticky_model, summed over its eight paths.
SCORE_OF_001 = np.log(15 / 128)
WEATHER = ("rain", "nice", "snow")
LAND_OF_OZ = np.array([[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]])


def nile():
    return np.loadtxt(ROOT / "examples/data/nile.csv", delimiter=",", skiprows=1)[:, 1]


def sticky_model(**options):
    return libmarkov.Model("categorical", transitions=STICKY, probabilities=STICKY, **options)


def standard_normal(columns=1, **options):
    return libmarkov.Model(
        "gaussian",
        covariance="spherical",
        transitions=[[1]],
        means=np.zeros((1, columns)),
        covariances=[1],
        **options,
    )


def standard_normal_score(values):
    return -0.5 * np.nansum(np.asarray(values, float) ** 2 + np.log(2 * np.pi))


def start_python(code):
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def finish_python(process, timeout=120):
    """Gives the output of a process, which must succeed and print no warning."""
    try:
        output, errors = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert (process.returncode, errors) == (0, "")
    return output
