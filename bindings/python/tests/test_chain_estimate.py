"""From sequences to chains, and back."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import LAND_OF_OZ, WEATHER

import libmarkov
from libmarkov import Chain

COUNTS = [[1, 2], [1, 0]]


@pytest.mark.parametrize(
    ("sequences", "options"),
    [
        ("aabab", {}),
        (list("aabab"), {}),
        (iter("aabab"), {}),
        (np.array(list("aabab")), {}),
        (pd.DataFrame({"state": list("aabab")}), {}),
        (pd.Series([*"aab", None, *"bab"]), {}),
        (pd.Series([*"aab", None, *"bab"], dtype="category"), {}),
        ([*"aab", np.nan, *"bab", pd.NA, "a"], {}),
        ("aab?bab", dict(missing="?")),
        ("aabbab", dict(lengths=[3, 3])),
        ([list("aaba"), [], np.array(list("ab"))], {}),
        (np.array([list("aab"), list("bab")]), {}),
        ([0, 0, 1, None, 1, 0, 1], dict(state_names="ab")),
        (np.array([0, 0, 1, 9, 1, 0, 1]), dict(state_names="ab", missing=9)),
        ([np.array([0, 0, 1, 0]), pd.Series([0, 1])], dict(state_names="ab")),
    ],
)
def test_ways_to_give_sequences(sequences, options):
    chain = Chain.estimate(sequences, **options)
    assert chain.is_estimated and chain.state_names == ("a", "b")
    assert_array_equal(chain["counts"], COUNTS)
    assert_allclose(chain["matrix"], [[1 / 3, 2 / 3], [1, 0]])
    assert chain.estimate_report.transitions == 4
    assert chain.estimate_report.log_likelihood == pytest.approx(np.log(4 / 27))


def test_the_order_of_the_names():
    assert_array_equal(Chain.estimate([7, 7, 3, 7, 3], state_names=[7, 3])["counts"], COUNTS)
    assert Chain.estimate(pd.Categorical(list("aab"), list("bca"))).state_names == tuple("bca")
    assert Chain.estimate([(1, 0), (0, 1)]).state_names == ((0, 1), (1, 0))
    assert Chain.estimate(libmarkov.Data("ba")).state_names == ("a", "b")
    assert Chain.estimate([0, 1], states=3).states == 3


def test_a_state_that_is_never_left():
    chain = Chain.estimate("aab")
    assert chain.estimate_report.never_left == ["b"]
    assert_array_equal(chain["departures"], [2, 0])
    assert_array_equal(chain["matrix"], [[0.5, 0.5], [0, 1]])


def test_options():
    for number, matrix in ((1, None), (0, np.ones((2, 2))), (0.25, [[0.75] * 2] * 2)):
        smoothed = Chain.estimate("aabab", pseudo_count=number, pseudo_counts=matrix)
        assert_allclose(smoothed["matrix"], [[0.4, 0.6], [2 / 3, 1 / 3]])
    with pytest.raises(ValueError, match="give a matrix as pseudo_counts"):
        Chain.estimate("aabab", pseudo_count=np.ones((2, 2)))
    assert_array_equal(Chain.estimate("aabab", lag=2)["counts"], [[1, 1], [0, 1]])
    assert_array_equal(Chain.estimate("aabab", sparse=True)["counts"].toarray(), COUNTS)


def test_simulated_paths_give_the_chain_back():
    chain = Chain(LAND_OF_OZ, state_names=WEATHER)
    paths = chain.simulate(200, 100, seed=3, named=True)
    wide = Chain.estimate(paths, state_names=WEATHER, confidence=0.99999)
    narrow = Chain.estimate(paths, state_names=WEATHER, confidence=0.5)
    assert np.all((wide["lower"] <= LAND_OF_OZ) & (wide["upper"] >= LAND_OF_OZ))
    assert np.all(narrow["upper"] < wide["upper"])
    assert np.all(wide["upper"] - wide["lower"] < 0.1)


def test_where_paths_begin():
    cycle = Chain.from_edges("abc", "bca")
    assert cycle.simulate(4, start="b").tolist() == [1, 2, 0, 1]
    assert cycle.simulate(2, 2, start={"c": 1}, named=True).tolist() == [["c", "a"]] * 2
    out = np.empty((2, 2), np.int8)
    assert cycle.simulate(2, first_states=["c", 0], out=out) is out
    assert out.tolist() == [[2, 0], [0, 1]]


def test_a_seed_fixes_the_paths():
    chain = Chain(LAND_OF_OZ)
    assert_array_equal(chain.simulate(50, seed=1), chain.simulate(80, 3, seed=1)[0, :50])
    assert not np.array_equal(chain.simulate(50, seed=1), chain.simulate(50, seed=2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Chain.estimate("abc", state_names="ab"), r"sequences\[2\] is 'c'"),
        (lambda: Chain.estimate([[0, 1], [1]], [2, 1]), "lengths is given"),
        (lambda: Chain.estimate([[0, 1], 1]), r"sequences\[1\] is 1"),
        (lambda: Chain.estimate("ab", lag=0), "lag is 0"),
        (lambda: Chain.estimate("ab", confidence=0), "confidence is 0"),
        (lambda: Chain(LAND_OF_OZ).simulate(3, out=np.empty(4, int)), "out has shape"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(libmarkov.InvalidArgumentError, match=message):
        call()


def test_an_estimate_runs_on_the_engine_of_its_data():
    data = libmarkov.Data([0, 1, 0], engine=libmarkov.Engine("reference"))
    assert libmarkov.Chain.estimate(data).step(0).report.backend == "reference"
