"""Transitions that vary in time."""

import pickle

import numpy as np
import pandas as pd
import pytest

import libmarkov


def test_a_covariate_chooses_the_matrix_into_its_row():
    model = libmarkov.Model("likelihood", initial=[1, 0], transitions=[[[0, 1], [1, 0]], np.eye(2)])
    assert (model.covariates, model.transition_matrices) == (1, 2)
    data = libmarkov.Data(np.ones((3, 2)), covariates=[None, 0, 1])
    assert data.covariates == 1
    assert model.viterbi(data).path.tolist() == [0, 1, 1]
    assert model.sample(covariates=[None, 0, 1]).states.tolist() == [0, 1, 1]
    with pytest.raises(libmarkov.InvalidArgumentError, match="none were given"):
        model.score(np.ones((3, 2)))


def visible_moves(covariates):
    """From state 0, one move in four is made at the first four covariates, then one in two."""
    seen = np.eye(2)[[0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1]]
    return libmarkov.Data(seen, [2] * 6, covariates=covariates)


def test_a_fit_counts_each_matrix_apart():
    data = visible_moves([0] * 8 + [1] * 4)
    model = libmarkov.fit(data, family="likelihood", transition_matrices=2).model
    np.testing.assert_allclose(model["transitions"][:, 0, 1], [0.25, 0.5])


def test_a_logit_of_visible_states_is_a_logistic_regression():
    frame = pd.DataFrame({"depth": [10] * 8 + [12] * 4})
    fit = libmarkov.fit(visible_moves(frame), family="likelihood", tolerance=1e-14)
    model = pickle.loads(pickle.dumps(fit.model))
    assert model.covariate_names == ("depth",)
    assert model["transition_slopes"][0, 0, 1] == pytest.approx(np.log(3) / 2, abs=1e-5)
    assert model.score(visible_moves(frame)) == pytest.approx(np.log(27 / 1024))
    with pytest.raises(libmarkov.InvalidArgumentError, match="height"):
        model.score(visible_moves(frame.rename(columns={"depth": "height"})))
