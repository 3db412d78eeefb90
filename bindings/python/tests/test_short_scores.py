"""One short array takes a quicker way to the library, and must behave as any other input."""

import pickle

import numpy as np
import pytest
from support import SCORE_OF_001, standard_normal, standard_normal_score, sticky_model

import libmarkov

GRID = np.arange(12.0).reshape(6, 2)
READ_ONLY = np.frombuffer(GRID.tobytes()).reshape(6, 2)
UNALIGNED = np.frombuffer(bytearray(b"-" + GRID.tobytes()), offset=1).reshape(6, 2)


@pytest.mark.parametrize(
    "values",
    [GRID, GRID[::-2], GRID[:0], np.asfortranarray(GRID), READ_ONLY, UNALIGNED]
    + [GRID.astype(dtype) for dtype in ("f4", "i1", "u2", ">f8", "?")],
)
def test_any_layout(values):
    assert standard_normal(2).score(values) == pytest.approx(standard_normal_score(values))


@pytest.mark.parametrize("lengths", [None, np.array([3])])
def test_the_details_outlast_later_calls(lengths):
    score = sticky_model(engine=libmarkov.Engine("reference")).score(np.array([0, 0, 1]), lengths)
    sticky_model(engine=libmarkov.Engine("cpu")).score(np.array([1]))
    for each in (pickle.loads(pickle.dumps(score)), score, pickle.loads(pickle.dumps(score))):
        assert each.scores.tolist() == [each] == [pytest.approx(SCORE_OF_001)]
        assert each.impossible_steps.tolist() == [-1]
        assert each.report.backend == "reference"


def test_an_impossible_sequence_has_its_step():
    score = sticky_model().replace(probabilities=[[1, 0], [1, 0]]).score(np.array([0, 0, 1]))
    assert (score, score.impossible_steps.tolist()) == (-np.inf, [2])


@pytest.mark.parametrize(
    ("values", "lengths", "message"),
    [
        (np.array([0, 7]), None, r"observations\[1\]"),
        (GRID, None, "2 columns"),
        (np.array(1), None, "scalar"),
        (np.array([0, 1]), np.array([1]), "lengths add up to 1"),
        (np.array([0, 1]), np.array([[2]]), "lengths must be"),
    ],
)
def test_bad_input(values, lengths, message):
    with pytest.raises(libmarkov.InvalidArgumentError, match=message):
        sticky_model().score(values, lengths)
