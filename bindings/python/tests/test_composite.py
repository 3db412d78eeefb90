"""Mixtures, multinomials and regressions."""

import numpy as np
import pytest
from scipy import stats

import libmarkov


def test_a_regression_of_one_state_is_least_squares():
    x = np.random.default_rng(0).normal(size=(200, 2))
    truth = libmarkov.Model(
        "regression",
        transitions=[[1]],
        intercepts=[1],
        coefficients=[[2, -1]],
        lag_coefficients=[[0.5]],
        variances=[1],
    )
    values = truth.sample(200, regressors=x).values
    np.testing.assert_array_equal(values[:, 1:], x)
    model = libmarkov.fit(values, 1, family="regression", lags=1).model
    design = np.column_stack([np.ones(199), x[1:], values[:-1, 0]])
    line, squares, *_ = np.linalg.lstsq(design, values[1:, 0], rcond=None)
    found = [model[name].ravel() for name in ("intercepts", "coefficients", "lag_coefficients")]
    np.testing.assert_allclose(np.concatenate(found), line, atol=1e-10)
    np.testing.assert_allclose(model["variances"], squares / 199)
    assert (model.lags, model.columns, model.components) == (1, 3, 0)


@pytest.mark.parametrize("trials", [7, [0, 3, 1000]])
def test_a_multinomial_draws_its_trials(trials):
    shares = [0.2, 0.3, 0.5]
    model = libmarkov.Model("multinomial", transitions=[[1]], probabilities=[shares])
    counts = model.sample(3, trials=trials).values
    assert counts.dtype == np.int64
    expected = stats.multinomial.logpmf(counts, trials, shares).sum()
    assert model.score(counts) == pytest.approx(expected, abs=1e-9)


def test_a_mixture_finds_far_clusters():
    values = np.add.outer([20, 0, 10], [-1, 1] * 10).ravel()
    model = libmarkov.fit(values, 1, family="gaussian_mixture", components=3).model
    assert model.components == 3
    np.testing.assert_allclose(model["means"], [[[0], [10], [20]]], atol=1e-9)
    np.testing.assert_allclose(model["covariances"], np.ones((1, 3, 1, 1)))
