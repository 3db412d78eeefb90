"""Questions about chains, against closed forms and NumPy."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import LAND_OF_OZ, WEATHER

import libmarkov
from libmarkov import Chain

REDUCIBLE = [[0, 0.25, 0, 0.75], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]


@pytest.fixture(params=[np.array, sparse.csr_array], ids=["dense", "sparse"])
def make(request):
    return lambda matrix, names=None: Chain(request.param(matrix), state_names=names)


def fair_walk(last):
    matrix = (np.eye(last + 1, k=1) + np.eye(last + 1, k=-1)) / 2
    matrix[[0, last]] = np.eye(last + 1)[[0, last]]
    return matrix


def test_classes(make):
    structure = make(REDUCIBLE, "abcd").classify()
    assert structure.classes == [["b", "c"], ["d"], ["a"]]
    assert structure.closed_classes == [["b", "c"], ["d"]]
    assert (structure.transient_states, structure.absorbing_states) == (["a"], ["d"])
    assert structure.recurrent_states == ["b", "c", "d"]
    assert (len(structure.transient_states), len(structure.absorbing_states)) == (1, 1)
    assert_array_equal(structure.class_of, [2, 0, 0, 1])
    assert structure.kinds.tolist() == ["transient", "recurrent", "recurrent", "absorbing"]
    assert_array_equal(structure.periods, [0, 2, 2, 1])
    assert structure.periodic and not structure.irreducible
    assert make(LAND_OF_OZ).classify().classes == [[0, 1, 2]]
    assert make(np.eye(3)[::-1]).classify().recurrent_states == [0, 2, 1]


def test_a_stationary_distribution_for_each_closed_class(make):
    result = make(REDUCIBLE).stationary()
    assert result.converged and result.periodic
    assert_allclose(result.distributions, [[0, 0.5, 0.5, 0], [0, 0, 0, 1]])
    with pytest.raises(libmarkov.InvalidArgumentError, match="2 closed classes"):
        _ = result.distribution
    unique = pickle.loads(pickle.dumps(make(LAND_OF_OZ, WEATHER).stationary()))
    assert_allclose(unique.distribution, [0.4, 0.2, 0.4])
    assert unique.to_dict()["nice"] == pytest.approx(0.2)


def test_not_converging_is_reported(make):
    weights = np.random.default_rng(0).random((60, 60)) ** 20
    chain = make(weights / weights.sum(axis=1, keepdims=True))
    assert not chain.stationary(method="iteration", max_steps=2).converged


def test_gamblers_ruin(make):
    chain, fortune = make(fair_walk(6)), np.arange(7)
    result = chain.absorption()
    assert result.closed_classes == [[0], [6]]
    assert_allclose(result.probabilities, np.c_[1 - fortune / 6, fortune / 6])
    assert_allclose(result.times, fortune * (6 - fortune))
    assert chain.absorption(probabilities=False).probabilities is None
    for ends in ([0, 6], {0, 6}, np.array([6, 0]), fortune % 6 == 0):
        assert_allclose(chain.hitting(ends).times, result.times)
    assert_array_equal(chain.hitting(6).times, [np.inf] * 6 + [0])


def test_a_committor_by_name(make):
    result = make(fair_walk(6), "abcdefg").hitting("f", avoided=["b"])
    assert_allclose(result.probabilities, [0, 0, 0.25, 0.5, 0.75, 1, 0])


def test_visits_are_the_fundamental_matrix(make):
    chain = make(fair_walk(4), "abcde")
    fundamental = np.linalg.inv(np.eye(3) - fair_walk(4)[1:4, 1:4])
    assert_allclose(chain.visits().visits[1:4, 1:4], fundamental)
    expected = dict(a=np.inf, b=1, c=2, d=1, e=np.inf)
    assert chain.visits("c").to_dict() == pytest.approx(expected)


def test_passage_times_solve_their_equations(make):
    times = make(LAND_OF_OZ).passage_times()
    for target in range(3):
        others = np.arange(3) != target
        expected = np.linalg.solve(np.eye(2) - LAND_OF_OZ[np.ix_(others, others)], np.ones(2))
        assert_allclose(times[others, target], expected)
    assert_array_equal(times.diagonal(), 0)


def test_a_lazy_cycle_has_complex_eigenvalues(make):
    chain = make((np.eye(8) + np.roll(np.eye(8), 1, axis=1)) / 2)
    spectrum = chain.eigenvalues(3)
    assert spectrum.converged
    assert_allclose(spectrum.values, (1 + np.exp(2j * np.pi * np.array([0, 1, -1]) / 8)) / 2)
    assert spectrum.gap == pytest.approx(1 - np.cos(np.pi / 8))
    assert spectrum.relaxation_time == pytest.approx(1 / spectrum.gap)
    assert len(chain.eigenvalues().values) == 6


def test_reversibility(make):
    assert make(LAND_OF_OZ).reversibility()
    turn = np.roll(np.eye(3), 1, axis=1)
    balance = make(0.75 * turn + 0.25 * turn.T, "abc").reversibility()
    assert not balance
    assert balance.imbalance == pytest.approx(2 / 3)
    assert balance.source + balance.target in ("ab", "bc", "ca")


@pytest.mark.parametrize("threshold", [0.25, 0.01])
def test_mixing_time(make, threshold):
    # The distance after t steps is 0.9 ** t / 2.
    expected = np.ceil(np.log(2 * threshold) / np.log(0.9))
    steps = make([[0.95, 0.05], [0.05, 0.95]]).mixing_time(threshold)
    assert (steps, steps.report.precision) == (expected, "float64")
    assert steps.report.backend
    assert make([[0, 1], [1, 0]]).mixing_time(threshold) == np.inf
