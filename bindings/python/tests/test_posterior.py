"""Several paths, counts, gradients, standard errors and the choice of states."""

import numpy as np
import pytest
from support import SCORE_OF_001, nile, sticky_model

import libmarkov

# Under sticky_model, the joint probability of 0, 1 with the paths 00, 01, 10 and 11.
JOINTS = np.array([[9, 9], [1, 9]]) / 128


def test_best_paths_stop_where_they_run_out():
    best = sticky_model().best_paths([0, 1, 0], [2, 1], count=9)
    np.testing.assert_allclose(
        np.exp(best.log_probabilities.T) * 128, [[9, 9, 9, 1], [48, 16, 0, 0]]
    )
    assert best.paths[3].tolist() == [1, 0, -1]
    with pytest.raises(libmarkov.InvalidArgumentError, match="count is 0"):
        sticky_model().best_paths([0], count=0)


def test_sampled_paths_follow_the_posterior():
    drawn = sticky_model().sample_paths([0, 1], count=20_000, seed=2)
    shares = np.bincount(drawn.paths @ [2, 1]) / 20_000
    np.testing.assert_allclose(shares, JOINTS.ravel() / JOINTS.sum(), atol=0.02)
    out = np.empty((50, 2), np.int8)
    sticky_model().sample_paths([0, 1], count=50, seed=2, out=out)
    assert np.array_equal(out, drawn.paths[:50])


def test_transition_counts():
    counts = sticky_model().transition_counts([0, 1]).counts
    np.testing.assert_allclose(counts, JOINTS / JOINTS.sum())
    assert sticky_model().transition_counts([0, 0, 1]).log_likelihood == pytest.approx(SCORE_OF_001)


def test_an_impossible_sequence_has_no_gradient():
    model = libmarkov.Model("likelihood", transitions=np.eye(2))
    result = model.emission_gradient([[1, 3], [1, 0], [0, 1]], [1, 2])
    np.testing.assert_allclose(result.gradient, [[0.25, 0.75], [0, 0], [0, 0]])
    assert result.impossible_steps.tolist() == [-1, 1]


def test_standard_errors_by_name():
    model = libmarkov.Model("poisson", transitions=[[1]], rates=[[3, 0]])
    result = model.standard_errors([[2, 0], [4, 0], [3, 0]], initial="uniform")
    np.testing.assert_allclose(result["rates"], [[1, np.nan]], rtol=1e-3)
    assert result.kinds["rates"].tolist() == [["regular", "boundary"]]
    assert (result.boundary_entries, result.undetermined_entries) == (1, 0)
    held = model.standard_errors([[2, 0]], fixed=["rates"])
    assert held.kinds["rates"].tolist() == [["fixed", "fixed"]]


def test_a_range_of_states_is_chosen_from():
    fit = libmarkov.fit(nile(), range(1, 4), starts=10)
    assert fit.model.states == 2
    assert fit.bic == min(candidate.bic for candidate in fit.candidates)
    assert [candidate.states for candidate in fit.candidates] == [1, 2, 3]
    one_state = -50 * (np.log(2 * np.pi * nile().var()) + 1)
    assert fit.candidates[0].bic == pytest.approx(2 * np.log(100) - 2 * one_state)
    with pytest.raises(libmarkov.InvalidArgumentError, match="consecutive"):
        libmarkov.fit(nile(), range(2, 8, 2))


def test_standard_errors_with_a_family_for_each_column():
    rows = np.array([[0.5, 1, 0], [1.5, 0, 1], [3, 0, 2], [3, 0, 2]])
    model = libmarkov.fit(rows, 1, family="exponential,bernoulli,categorical").model
    errors = list(model.standard_errors(rows).errors.values())[2:]
    binomial = np.sqrt(3) / 8
    expected = [0.25, binomial, binomial, binomial, 0.25]
    np.testing.assert_allclose(np.concatenate(errors, axis=None), expected, rtol=1e-3)


def test_standard_errors_of_a_regression_are_those_of_least_squares():
    """The regressor's offset makes its coefficient all but dependent on the intercept."""
    random = np.random.default_rng(1)
    regressor = random.normal(size=80)
    rows = np.column_stack([2 * regressor + random.normal(size=80), 1e5 + regressor])
    model = libmarkov.fit(rows, 1, family="regression").model
    slope = np.sqrt(model["variances"][0] / 80) / regressor.std()
    errors = model.standard_errors(rows)
    np.testing.assert_allclose(errors["coefficients"], slope, rtol=1e-3)
    intercept = slope * np.sqrt(np.mean(rows[:, 1] ** 2))
    np.testing.assert_allclose(errors["intercepts"], intercept, rtol=1e-3)
