"""Small model files, and their exact answers by the enumeration of every path."""

import itertools
import json
import math
from statistics import NormalDist

CHAIN = {"initial": [0.6, 0.4], "transitions": [[0.8, 0.2], [0.3, 0.7]]}
NORMALS = [NormalDist(0, 1), NormalDist(4, 2)]
BASES = [dict(zip("ACGT", row)) for row in [[0.45, 0.05, 0.05, 0.45], [0.05, 0.45, 0.45, 0.05]]]


def model(family, parameters, **keys):
    head = {"format": "libmarkov", "version": 1, "kind": "hmm", "family": family}
    return json.dumps(head | keys | {"parameters": CHAIN | parameters})


def gaussian(column="x"):
    parameters = {"means": [[0], [4]], "covariances": [[[1]], [[4]]]}
    return model("gaussian", parameters, column_names=[column])


def categorical(symbols="ACGT", column="base"):
    parameters = {"probabilities": [list(row.values()) for row in BASES]}
    return model("categorical", parameters, column_names=[column], symbol_names=list(symbols))


def density(state, value):
    if value is None:
        return 1
    return BASES[state][value] if isinstance(value, str) else NORMALS[state].pdf(value)


def weights(series):
    """The joint density of a series with each path. None is missing."""
    return {
        path: CHAIN["initial"][path[0]]
        * math.prod(CHAIN["transitions"][i][j] for i, j in zip(path, path[1:]))
        * math.prod(map(density, path, series))
        for path in itertools.product(range(2), repeat=len(series))
    }


def smoothed(series, step):
    paths = weights(series)
    total = sum(paths.values())
    return [sum(w for path, w in paths.items() if path[step] == s) / total for s in range(2)]


def filtered(series):
    return [smoothed(series[: step + 1], step) for step in range(len(series))]
