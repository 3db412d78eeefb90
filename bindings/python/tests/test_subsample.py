"""What a search on a subsample of long data must not overlook."""

import numpy as np

import libmarkov

ROWS = 120_000
STATES = np.arange(ROWS) // 50 % 2
VALUES = np.random.default_rng(0).normal(size=ROWS) + 5 * STATES


def test_a_rare_event_stays_possible():
    flags = np.zeros((ROWS, 5))
    flags[:, 0] = STATES
    flags[5000, 4] = 1
    model = libmarkov.fit(flags, 2, family="bernoulli").model
    np.testing.assert_allclose(model["probabilities"][:, 4], [2 / ROWS, 0], atol=1e-8)


def test_a_few_labels_name_the_states():
    labels = np.full(ROWS, -1)
    labels[5000:5040] = 1
    for seed in (1, 5):
        model = libmarkov.fit(libmarkov.Data(VALUES, labels=labels), 2, seed=seed).model
        np.testing.assert_allclose(model["means"].ravel(), [5, 0], atol=0.05)


def test_the_few_rows_that_gaps_leave_are_found():
    values = VALUES.copy()
    values[:5000:2] = values[5300::2] = np.nan
    options = {"family": "regression", "lags": 1, "starts": 4}
    start = libmarkov.fit(values[4990:5310], 2, **options).model
    expected = libmarkov.fit(values, start=start).log_likelihood
    assert libmarkov.fit(values, 2, **options).log_likelihood > expected - 0.01
