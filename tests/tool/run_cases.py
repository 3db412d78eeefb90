"""Runs the tool on the real data sets in the folder that MARKOV_CASES names.

Each case is a folder with data.csv or matrix.csv, and the known answers in expected.json.
Times are printed, not checked.
"""

import argparse
import csv
import itertools
import json
import math
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from cases import markov, read_case
from chain_cases import chain_faults

SKIPPED = 77
TOLERANCE = 0.01
# A path's probability is not at its optimum, so it moves with the parameters' error, which is
# about the square root of the log-likelihood's.
PATH_TOLERANCE = math.sqrt(TOLERANCE)

# The share of seeds that must reach the best known optimum.
FITS = {
    "earthquakes_2": 1,
    "earthquakes_3": 1,
    "earthquakes_4": 0.75,
    "elk": 0.75,
    "fedfunds": 1,
    "hamilton_gnp": 1,
    "lambda_phage": 1,
    "nile": 1,
    "speed": 1,
}
ELK_FAMILY = "zero_inflated_gamma,von_mises"


def path_faults(decoded, expected):
    path = decoded["path"]
    counts = [path.count(state) for state in range(len(expected["viterbi_state_counts"]))]
    starts = {0, *itertools.accumulate(decoded["sequence_lengths"])}
    switches = sum(path[row] != path[row - 1] for row in range(len(path)) if row not in starts)
    if abs(decoded["log_probability"] - expected["viterbi_log_probability"]) > PATH_TOLERANCE:
        yield f"Viterbi log-probability {decoded['log_probability']}"
    # The order of the states is a convention.
    if sorted(counts) != sorted(expected["viterbi_state_counts"]):
        yield f"Viterbi state counts {counts}"
    if switches != expected["viterbi_switches"]:
        yield f"{switches} Viterbi switches"
    if decoded["sequence_lengths"] != expected["sequence_lengths"]:
        yield f"sequence lengths {decoded['sequence_lengths']}"


def fit_faults(folder, device, seeds, model):
    case = read_case(folder)
    expected = case["reproduced"]
    common = [folder / "data.csv", "--device", device]
    if len(expected["sequence_lengths"]) > 1:
        common += ["--sequence", "sequence"]
    options = ["--states", case["states"], "--family", case["family"], "-o", model]
    options += ["--columns", ",".join(case["columns"])]

    missed, times = {}, []
    for seed in range(seeds):
        began = time.perf_counter()
        fit = markov("fit", *common, *options, "--seed", seed)
        times.append(time.perf_counter() - began)
        if device != "auto" and fit["backend"] != device.split(":")[0]:
            yield f"seed {seed} ran on {fit['backend']}"
        if abs(fit["log_likelihood"] - expected["log_likelihood"]) > TOLERANCE:
            missed[seed] = fit["log_likelihood"]
        else:
            for fault in path_faults(markov("decode", model, *common), expected):
                yield f"seed {seed}: {fault}"

    reached = seeds - len(missed)
    print(
        f"{folder.name:14} {reached} of {seeds} seeds, mean {sum(times) / seeds:.2f} s, "
        f"slowest {max(times):.2f} s, on {fit['backend']} ({fit['device']})",
        flush=True,
    )
    if reached < FITS[folder.name] * seeds:
        yield f"expected {expected['log_likelihood']}, but these seeds gave {missed}"


def stationary_faults(cases, device, model):
    """Published fits whose chains start from their stationary distributions."""

    def fit(name, *options):
        case = read_case(cases / name)
        options += ("--states", case["states"], "--family", case["family"], "--device", device)
        options += ("--columns", *case["columns"], "--initial", "stationary", "-o", model)
        return markov("fit", cases / name / "data.csv", *options), case["published"][0]["figures"]

    quakes, book = fit("earthquakes_3")
    funds, stata = fit("fedfunds", "--covariance", "tied", "--standard-errors")
    errors, published = funds["standard_errors"], stata["standard_errors"]
    ratios = [
        errors["transitions"][0][0] / published["p11"],
        errors["transitions"][1][0] / published["p21"],
        *(ours[0] / theirs for ours, theirs in zip(errors["means"], published["means"])),
    ]
    # A log-likelihood must round to its published digits.
    gaps = [
        (
            "earthquakes_3's log-likelihood",
            [quakes["log_likelihood"] - book["log_likelihood_stationary_initial"]],
            5e-5,
        ),
        ("fedfunds' log-likelihood", [funds["log_likelihood"] - stata["log_likelihood"]], 5e-6),
        ("fedfunds' standard errors", [ratio - 1 for ratio in ratios], 0.02),
    ]
    with (cases / "fedfunds/stata_probabilities.csv").open(encoding="utf-8") as file:
        table = list(csv.DictReader(file))
    for command in ("filter", "smooth"):
        rows = markov(command, model, cases / "fedfunds/data.csv", "--device", device)
        theirs = [float(row[f"{command}ed_state0"]) for row in table]
        differences = [row[0] - theirs[at] for at, row in enumerate(rows["probabilities"])]
        gaps.append((f"fedfunds' {command}ed probabilities", differences, 1e-5))
    for name, differences, tolerance in gaps:
        largest = max(map(abs, differences))
        print(f"{name}, with a stationary start: off by {largest:.2g}", flush=True)
        if not largest <= tolerance:
            yield f"{name}: off by {largest}, which is more than {tolerance}"


def published_elk(folder, figures):
    """moveHMM's model as a model file, with its standardised covariate put back into metres."""
    with (folder / "data.csv").open(encoding="utf-8") as file:
        metres = [float(row["dist_water"]) for row in csv.DictReader(file)]
    intercepts, slopes = zip(figures["beta_12"], figures["beta_21"])
    leave = [1 / (1 + math.exp(-intercept)) for intercept in intercepts]
    slopes = [slope / statistics.stdev(metres) for slope in slopes]
    steps = list(zip(figures["step_mean"], figures["step_sd"]))
    parameters = {
        "initial": figures["initial"],
        "transitions": [[1 - leave[0], leave[0]], [leave[1], 1 - leave[1]]],
        "transition_slopes": [[[0, slopes[0]], [slopes[1], 0]]],
        "covariate_centres": [statistics.fmean(metres)],
        "shapes_0": [(mean / deviation) ** 2 for mean, deviation in steps],
        "scales_0": [deviation**2 / mean for mean, deviation in steps],
        "zero_probabilities_0": figures["zero_mass"],
        "means_1": figures["angle_mean"],
        "concentrations_1": figures["concentration"],
    }
    header = {"format": "libmarkov", "version": 1, "kind": "hmm", "family": ELK_FAMILY}
    return header | {"parameters": parameters}


def elk_faults(folder, device, seeds, model):
    """Gamma steps with a mass at zero, von Mises angles, and a covariate on the transitions."""
    case = read_case(folder)
    expected = case["reproduced"]["movehmm_model_at_published_parameters"]["log_likelihood"]
    common = [folder / "data.csv", "--device", device, "--sequence", "sequence"]
    common += ["--columns", "step,angle", "--covariates", "dist_water"]
    published = published_elk(folder, case["published"][0]["figures"])
    model.write_text(json.dumps(published), encoding="utf-8")
    score = markov("score", model, *common)["log_likelihood"]
    if abs(score - expected) > 1e-7:
        yield f"the published model scores {score}, not {expected}"
    # Those parameters maximise a likelihood that counts a few values in excess, so they lie just
    # below this one's optimum.
    found = []
    for seed in range(seeds):
        fit = markov("fit", *common, "--states", 2, "--family", ELK_FAMILY, "--seed", seed)
        found.append(fit["log_likelihood"])
        if not expected <= found[-1] <= expected + 0.1:
            yield f"seed {seed} fits to {found[-1]}, not just above {expected}"
    print(f"{'elk, moveHMM':14} scores {score:.7f}, fits to {min(found):.5f} to {max(found):.5f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    if not os.environ.get("MARKOV_CASES"):
        print("Skipped: MARKOV_CASES is not set")
        return SKIPPED
    cases = Path(os.environ["MARKOV_CASES"])

    with tempfile.TemporaryDirectory() as scratch:
        faults = list(chain_faults(cases, options.device, Path(scratch)))
        model = Path(scratch) / "model.json"
        faults += stationary_faults(cases, options.device, model)
        for name in FITS:
            found = fit_faults(cases / name, options.device, options.seeds, model)
            faults += [f"{name}: {fault}" for fault in found]
        found = elk_faults(cases / "elk", options.device, options.seeds, model)
        faults += [f"elk, moveHMM: {fault}" for fault in found]
    for fault in faults:
        print("FAILED", fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
