"""Chains from matrices, frames and edges, their named states, and PageRank."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import LAND_OF_OZ, WEATHER, finish_python, start_python

import libmarkov
from libmarkov import Chain

LINKS = np.array([[0, 2, 1, 0], [0, 0, 1, 1], [1, 0, 0, 0], [0, 0, 0, 0]])


def damped(adjacency, damping, restart, dangling_row):
    totals = adjacency.sum(axis=1, keepdims=True)
    rows = np.where(totals > 0, adjacency / np.where(totals > 0, totals, 1), dangling_row)
    return damping * rows + (1 - damping) * restart


def solved(matrix):
    return np.linalg.solve(np.eye(len(matrix)) - matrix.T + 1, np.ones(len(matrix)))


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
def test_every_scipy_format(layout, kind):
    chain = Chain(getattr(sparse, f"{layout}_{kind}")(LAND_OF_OZ))
    assert chain.is_sparse
    assert_array_equal(chain["matrix"], LAND_OF_OZ)
    assert_array_equal(chain["transitions"].toarray(), LAND_OF_OZ)
    assert_allclose(chain.step(1, 3).distribution, np.linalg.matrix_power(LAND_OF_OZ, 3)[1])


def test_loose_rows_add_up_and_stay_as_they_were():
    matrix = sparse.csr_array(([0.25, 0.5, 0.25, 1], [1, 0, 1, 0], [0, 3, 4]))
    for chain in (Chain(matrix), Chain.from_rows(matrix.indptr, matrix.indices, matrix.data)):
        assert_array_equal(chain["matrix"], [[0.5, 0.5], [1, 0]])
        assert chain.entries == 3
    assert matrix.indices.tolist() == [1, 0, 1, 0]


def test_sparse_chains_need_no_scipy():
    code = """
import sys; sys.modules["scipy"] = sys.modules["pandas"] = None
import libmarkov
chain = libmarkov.Chain.from_edges([0, 1], [1, 0])
print(chain.array("transition_targets"), chain.converge().distribution)
try: chain["transitions"]
except ImportError as error: print("Chain.array" in str(error))
"""
    assert finish_python(start_python(code)) == "[1 0] [0.5 0.5]\nTrue\n"


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_normalised_rows_are_counted(convert):
    chain = Chain(convert([[0.5, 0.5], [0.6, 0.6]]), normalise=True)
    assert (chain.normalised_rows, chain.largest_miss) == (1, pytest.approx(0.2))
    assert "1 rows normalised" in repr(chain)


def test_a_frame_is_read_by_its_labels():
    frame = pd.DataFrame(LAND_OF_OZ, WEATHER, WEATHER)
    for given in (frame, frame[["snow", "rain", "nice"]], frame.reset_index(drop=True)):
        chain = Chain(given)
        assert chain.state_names == WEATHER
        assert_array_equal(chain["matrix"], LAND_OF_OZ)
        assert Chain(given, state_names=["nice", "rain", "snow"])["matrix"][0, 0] == 0
    assert Chain(pd.DataFrame(LAND_OF_OZ)).state_names == ()
    assert_array_equal(Chain(pd.DataFrame(LAND_OF_OZ)[[2, 0, 1]])["matrix"], LAND_OF_OZ)


@pytest.mark.parametrize(
    "start",
    [
        "nice",
        1,
        np.int64(1),
        {"nice": 1},
        {1: 0.5, "nice": 0.5},
        (0, 1, 0),
        pd.Series([0, 1, 0]),
        pd.Series({"nice": 1, "snow": 0}),
    ],
)
def test_ways_to_give_a_start(start):
    chain = Chain(LAND_OF_OZ, state_names=WEATHER)
    assert chain.step(start).to_dict() == {"rain": 0.5, "nice": 0, "snow": 0.5}


def test_names_need_not_be_strings():
    graded = Chain(LAND_OF_OZ, state_names=[2, 0, 7])
    assert (graded.find(0), graded.find(7)) == (1, 2)
    assert graded.step(0).to_dict() == {2: 0.5, 0: 0, 7: 0.5}
    grid = Chain.from_edges([((0, 1), (0, 0)), ((0, 0), (0, 1))])
    assert grid.step((0, 1)).to_dict() == {(0, 0): 1, (0, 1): 0}
    assert Chain.from_edges([1, "1"], ["1", 1]).state_names == (1, "1")


def test_ways_to_give_edges():
    rows = [("b", "a", 1), ("a", "b", 1), ("a", "a", 2), ("a", "b", 1)]
    sources, targets, weights = zip(*rows, strict=True)
    for chain in (
        Chain.from_edges(rows),
        Chain.from_edges(iter(rows)),
        Chain.from_edges(pd.DataFrame(rows)),
        Chain.from_edges(sources, np.array(targets), weights),
        Chain.from_edges(pd.Categorical(sources), pd.Series(targets), weights),
        Chain.from_edges([1, 0, 0], [0, 0, 1], state_names="ab"),
    ):
        assert (chain.state_names, chain.find("b")) == (("a", "b"), 1)
        assert_array_equal(chain["matrix"], [[0.5, 0.5], [1, 0]])
    assert Chain.from_edges(np.array([[0, 1]]), states=5, dangling="stay").dangling_states == 4
    far = Chain.from_edges([900, 70], [70, 70], state_names=[900, 70])
    assert_array_equal(far["matrix"], [[0, 1], [0, 1]])


@pytest.mark.parametrize("dangling", ["restart", "uniform", "stay"])
def test_pagerank_solves_its_linear_system(dangling):
    restart = np.array([0.75, 0, 0.25, 0])
    row = {"restart": restart, "uniform": 0.25, "stay": np.eye(4)}[dangling]
    expected = solved(damped(LINKS, 0.7, restart, row))
    edges = [(source, target, LINKS[source, target]) for source, target in np.argwhere(LINKS)]
    options = dict(damping=0.7, restart={0: 3, 2: 1}, dangling=dangling)
    for graph in (
        dict(adjacency=LINKS),
        dict(adjacency=sparse.coo_array(LINKS)),
        dict(edges=edges),
    ):
        result = libmarkov.pagerank(**graph, **options)
        assert result.converged
        assert_allclose(result.distribution, expected, rtol=0, atol=1e-10)


def test_pagerank_by_name():
    ranks = libmarkov.pagerank(edges=[("a", "hub"), ("b", "hub")])
    assert ranks.top(1) == {"hub": pytest.approx(2.7 / 4.7)}
    assert ranks.to_dict()["a"] == pytest.approx(1 / 4.7)
    with pytest.raises(ValueError, match="count is -1"):
        ranks.top(-1)
    with pytest.raises(TypeError, match="either"):
        libmarkov.pagerank()
    with pytest.raises(TypeError, match="positional"):
        libmarkov.pagerank([(0, 1, 1), (1, 2, 1), (2, 1, 1)])


def test_a_masked_weight_is_not_used():
    edges = np.ma.masked_equal([[0, 1, 1], [0, 0, 999], [1, 0, 1]], 999)
    with pytest.raises(ValueError, match=r"weights\[1\]"):
        libmarkov.Chain.from_edges(edges)


@pytest.mark.parametrize("method", ["elimination", "iteration"])
def test_pagerank_with_a_state_that_no_edge_mentions(method):
    # All have the same share of the restarts, and state 1 also has 0.85 of state 0's rank.
    ranks = libmarkov.pagerank(edges=[(0, 1)], states=3, method=method)
    assert ranks.method == method
    assert_allclose(ranks.distribution, np.array([1, 1.85, 1]) / 3.85, rtol=0, atol=1e-10)
    with pytest.raises(TypeError, match="states goes with edges"):
        libmarkov.pagerank(adjacency=LINKS, states=5)


def named():
    return Chain(LAND_OF_OZ, state_names=WEATHER)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: named().step("hail"), "start is 'hail', but no state has that name"),
        (lambda: named().step(-1), "start is -1"),
        (lambda: named().step({"rain": -1}), r"start\['rain'\] is -1"),
        (lambda: named().find("hail"), "hail"),
        (lambda: named().hitting(["rain", "hail"]), r"targets\[1\] is 'hail'"),
        (lambda: named().hitting([True, False, False]), "booleans"),
        (lambda: named()["eigenvectors"], "eigenvectors"),
        (lambda: Chain(LAND_OF_OZ, state_names="ab"), "2 state names, but 3 states"),
        (lambda: Chain(LAND_OF_OZ, state_names=[1, 2, 1.0]), "more than once"),
        (lambda: Chain(LAND_OF_OZ, damping=0), "damping is 0"),
        (lambda: Chain(LAND_OF_OZ, dangling="drop"), "dangling is 'drop'"),
        (lambda: Chain(sparse.csr_array(np.ones((2, 3)))), "must be square"),
        (lambda: Chain(pd.DataFrame(np.eye(2), ["a", "b"], ["a", "c"])), "'b' as a row"),
        (lambda: Chain.from_edges([("a", "b")]), '"b".*no way out'),
        (lambda: Chain.from_edges([("a", "a"), ("a", None)]), r"targets\[1\] is missing"),
        (lambda: Chain.from_edges([("a", "b")], state_names="a"), r"targets\[0\] is 'b'"),
        (lambda: Chain.from_edges([(0, 1), (1, 0, 2)]), r"edges\[1\]"),
        (lambda: Chain.from_edges([(0, 0, 1)], weights=[1]), "have their own"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(libmarkov.InvalidArgumentError, match=message):
        call()
