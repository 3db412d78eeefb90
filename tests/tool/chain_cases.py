"""The real data sets that are Markov chains."""

from cases import markov, read_case
from harness import run

# What float64 promises of a probability, and of a larger value relative to its size.
TOLERANCE = 1e-9
LOG_LIKELIHOOD_TOLERANCE = 1e-10
# A figure must round to its seven published places.
PUBLISHED = 5e-8


def differences(actual, expected):
    """Of numbers, names, or nested lists of them."""
    if isinstance(expected, list) and len(actual) == len(expected):
        for ours, theirs in zip(actual, expected):
            yield from differences(ours, theirs)
    elif isinstance(expected, (list, str)):
        yield 0 if actual == expected else float("inf")
    else:
        yield abs(float(actual) - expected) / max(1, abs(expected))


def alofi_rain(folder, case, options, scratch):
    expected, published = case["reproduced"], case["published"][0]["figures"]
    matrix = scratch / "rain.csv"
    found = markov("estimate", folder / "data.csv", "-o", matrix, *options)
    stationary = markov("analyze", matrix, *options)["stationary"]
    yield "states", found["states"], case["symbols"], 0
    yield "counts", found["counts"], expected["counts"], 0
    yield "transitions", found["transitions"], expected["transition"], TOLERANCE
    yield "published transitions", found["transitions"], published["transition"], PUBLISHED
    yield "stationary", stationary, expected["stationary"], TOLERANCE
    yield "published stationary", stationary, published["stationary"], PUBLISHED
    score = expected["log_likelihood_given_first"]
    yield "log-likelihood", found["log_likelihood"], score, LOG_LIKELIHOOD_TOLERANCE


def land_of_oz(folder, case, options, _):
    expected, chain = case["reproduced"], [folder / "matrix.csv", *options]
    found = markov("analyze", *chain, "--passage-times")
    week = markov("step", *chain, "--start", "nice", "--steps", 7)["distribution"]
    yield "stationary", found["stationary"], expected["stationary"], TOLERANCE
    yield "long run", markov("converge", *chain)["distribution"], expected["stationary"], TOLERANCE
    yield "7 steps", week, expected["from_nice_after_7"], TOLERANCE
    yield "passage times", found["passage_times"], expected["mean_first_passage"], TOLERANCE


def drunkards_walk(folder, case, options, _):
    expected, chain = case["reproduced"], [folder / "matrix.csv", *options]
    found = markov("analyze", *chain, "--fundamental")
    absorbing = [name for name, kind in zip(found["states"], found["kinds"]) if kind == "absorbing"]
    stationary = [
        [value * (own == group) for value, own in zip(found["stationary"], found["classes"])]
        for group in range(found["closed_classes"])
    ]
    ends = expected["absorption_probabilities"]
    long_run = markov("converge", *chain, "--start", "s2")["distribution"]
    yield "absorbing states", absorbing, expected["absorbing"], 0
    yield "stationary", stationary, expected["stationary_distributions"], TOLERANCE
    yield "fundamental matrix", found["fundamental"], expected["fundamental"], TOLERANCE
    yield "times", found["absorption_times"][1:4], expected["mean_absorption_time"], TOLERANCE
    yield "probabilities", found["absorption_probabilities"][1:4], ends, TOLERANCE
    yield "long run", long_run[::4], ends[0], TOLERANCE


def jlt_credit(folder, case, options, _):
    expected, chain = case["reproduced"]["rows_renormalised"], [folder / "matrix.csv", *options]
    inexact = sum(total != 1 for total in case["reproduced"]["row_sums"])
    yield "notices", run("step", *chain).stderr.count(f"renormalised {inexact} rows"), 1, 0
    found = markov("analyze", *chain)
    for years in (5, 10):
        defaults = [
            markov("step", *chain, "--start", rating, "--steps", years)["distribution"][-1]
            for rating in found["states"][:-1]
        ]
        yield f"{years} years", defaults, expected[f"default_by_{years}y"], TOLERANCE
    certain = [row[0] for row in found["absorption_probabilities"][:-1]]
    yield "times", found["absorption_times"][:-1], expected["mean_years_to_default"], TOLERANCE
    yield "probabilities", certain, expected["absorption_probability"], TOLERANCE


def harvard500(folder, case, options, _):
    expected = case["reproduced"]
    command = ["converge", "--edges", folder / "data.csv", "--damping", 0.85, *options]
    found, top = markov(*command), markov(*command, "--top", 10)
    yield "notices", run(*command).stderr.count(f"{expected['dangling']} states"), 1, 0
    yield "converged", found["converged"], True, 0
    yield "PageRank", found["distribution"], expected["pagerank"], TOLERANCE
    yield "top pages", top["states"], expected["top_pages"], 0
    yield "top ranks", top["distribution"], expected["top_ranks"], TOLERANCE


def chain_faults(cases, device, scratch):
    for checks in (alofi_rain, land_of_oz, drunkards_walk, jlt_credit, harvard500):
        name = checks.__name__
        folder = cases / name
        worst = 0
        for what, actual, expected, tolerance in checks(
            folder, read_case(folder), ["--device", device], scratch
        ):
            gaps = list(differences(actual, expected))
            if tolerance != PUBLISHED:
                worst = max(worst, *gaps)
            if not all(gap <= tolerance for gap in gaps):
                yield f"{name}, {what}: expected {expected}, not {actual}"
        print(f"{name:14} off by {worst:.2g}", flush=True)
