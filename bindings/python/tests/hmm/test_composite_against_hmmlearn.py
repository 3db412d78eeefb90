"""GMMHMM and MultinomialHMM agree with hmmlearn to 1e-8, from given parameters."""

import functools
import pickle

import numpy as np
import pytest
from hmmlearn import hmm as theirs
from sklearn.base import clone

from libmarkov import hmm as ours

COVARIANCES = ["spherical", "diag", "tied", "full"]
KINDS = [*COVARIANCES, "multinomial"]
STATES, MIX, COLUMNS = 2, 3, 3
LENGTHS = [190, 1, 209]

every_kind = pytest.mark.parametrize("kind", KINDS)
every_covariance = pytest.mark.parametrize("kind", COVARIANCES)


def parameters(kind, mix=MIX):
    random = np.random.default_rng(KINDS.index(kind))
    values = {"startprob_": np.array([0.3, 0.7]), "transmat_": np.array([[0.9, 0.1], [0.2, 0.8]])}
    if kind == "multinomial":
        return values | {"emissionprob_": random.dirichlet(np.full(COLUMNS, 3), STATES)}
    roots = random.normal(0, 0.5, (STATES, mix, COLUMNS, COLUMNS))
    full = roots @ roots.swapaxes(2, 3) + np.eye(COLUMNS)
    shaped = {"full": full, "tied": full[:, 0], "diag": full.diagonal(0, 2, 3)}
    return values | {
        "means_": random.normal(0, 3, (STATES, mix, COLUMNS)),
        "covars_": shaped.get(kind, full[:, :, 0, 0]),
        "weights_": random.dirichlet(np.full(mix, 9), STATES),
    }


def estimator(module, kind, mix=MIX, **settings):
    settings.setdefault("init_params", "")
    if kind == "multinomial":
        model = module.MultinomialHMM(STATES, **{"n_trials": 8} | settings)
    else:
        model = module.GMMHMM(STATES, mix, covariance_type=kind, **settings)
    for name, value in parameters(kind, mix).items():
        setattr(model, name, value)
    return model


@functools.cache
def drawn(kind, mix):
    model = estimator(theirs, kind, mix)
    model.n_features = COLUMNS
    return model.sample(sum(LENGTHS), random_state=1)[0]


def pair(kind, mix=MIX, **settings):
    """Our estimator, hmmlearn's, and data that hmmlearn drew."""
    return *(estimator(each, kind, mix, **settings) for each in (ours, theirs)), drawn(kind, mix)


def assert_close(actual, expected, tolerance=1e-8):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def assert_same_fit(mine, peer, kind):
    for name in parameters(kind):
        assert_close(getattr(mine, name), getattr(peer, name))
    assert_close(list(mine.monitor_.history), list(peer.monitor_.history))
    assert mine.n_features == peer.n_features


@every_kind
def test_inference(kind):
    mine, peer, X = pair(kind)
    for method in ("score", "predict_proba", "predict"):
        assert_close(getattr(mine, method)(X, LENGTHS), getattr(peer, method)(X, LENGTHS))
    assert_close(mine.decode(X, LENGTHS)[0], peer.decode(X, LENGTHS)[0])
    # hmmlearn counts the weights of one state only.
    uncounted = 0 if kind == "multinomial" else (STATES - 1) * (MIX - 1)
    assert_close(mine.aic(X, LENGTHS), peer.aic(X, LENGTHS) + 2 * uncounted)


def priors(kind):
    random = np.random.default_rng(7)
    parts = (STATES, MIX)
    if kind in ("tied", "full"):
        prior = 2 * parameters(kind)["covars_"]
        weight = random.uniform(1, 4, prior.shape[:-2])
    elif kind == "diag":
        prior, weight = random.uniform(1, 4, (*parts, 1)), random.uniform(1, 4, (*parts, COLUMNS))
    else:
        prior, weight = random.uniform(1, 4, (2, *parts))
    return {
        "transmat_prior": 1.5,
        "weights_prior": random.uniform(1, 4, parts),
        "means_prior": random.normal(0, 1, (*parts, COLUMNS)),
        "means_weight": random.uniform(1, 4, parts),
        "covars_prior": prior,
        "covars_weight": weight,
    }


@every_covariance
@pytest.mark.parametrize("params", ["stmw", "stcw"])
@pytest.mark.parametrize("has_priors", [False, True])
def test_rounds_that_move_means_or_covariances(kind, params, has_priors):
    settings = priors(kind) if has_priors else {}
    mine, peer, X = pair(kind, params=params, n_iter=3, tol=-np.inf, **settings)
    assert_same_fit(mine.fit(X, LENGTHS), peer.fit(X, LENGTHS), kind)


@pytest.mark.parametrize("mix", [1, MIX])
def test_hmmlearn_takes_covariances_about_the_old_means(mix):
    mine, peer, X = pair("full", mix, n_iter=1)
    mine.fit(X, LENGTHS)
    peer.fit(X, LENGTHS)
    assert_close(mine.means_, peer.means_)
    shift = mine.means_ - parameters("full", mix)["means_"]
    assert_close(mine.covars_ + shift[..., :, None] * shift[..., None, :], peer.covars_)


def test_multinomial_rounds_with_trials_that_differ():
    mine, peer, X = pair("multinomial", n_trials=None, n_iter=4, tol=-np.inf)
    X = X * np.random.default_rng(0).integers(0, 4, (len(X), 1))
    X[X.sum(axis=1) == 0, 0] = 1
    assert_same_fit(mine.fit(X, LENGTHS), peer.fit(X, LENGTHS), "multinomial")
    with pytest.raises(ValueError, match="n_trials must be set"):
        mine.sample(3)
    assert mine.set_params(n_trials=[1, 0, 5]).sample(3)[0].sum(axis=1).tolist() == [1, 0, 5]


@every_kind
def test_the_default_fit_is_as_likely_as_hmmlearns_from_the_truth(kind):
    mine, peer, X = pair(kind, n_iter=30, tol=1e-4)
    mine = clone(mine).set_params(init_params=mine.params, n_iter=None, tol=None).fit(X, LENGTHS)
    assert mine.score(X, LENGTHS) >= peer.fit(X, LENGTHS).score(X, LENGTHS) - 1e-6
    assert mine.monitor_.converged
    assert pickle.loads(pickle.dumps(mine)).sample(5)[0].shape == (5, COLUMNS)


@every_kind
def test_a_given_chain_gets_emissions_from_the_data(kind):
    mine, _, X = pair(kind, init_params="e" if kind == "multinomial" else "mcw")
    at_the_truth = mine.score(X, LENGTHS)
    assert mine.fit(X, LENGTHS).score(X, LENGTHS) > at_the_truth


def test_sampling_takes_the_trials_of_the_fit():
    X = drawn("multinomial", MIX)
    assert set(ours.MultinomialHMM(2).fit(X).sample(9)[0].sum(axis=1)) == {8}


def test_contradictions_are_refused():
    mine, _, X = pair("multinomial", n_trials=7)
    with pytest.raises(ValueError, match=r"X\[0\] adds up to 8, but n_trials is 7"):
        mine.fit(X)
    mine, _, X = pair("diag")
    with pytest.raises(ValueError, match="n_mix is 2"):
        mine.set_params(n_mix=2).score(X)
    with pytest.raises(ValueError, match="the same in each column"):
        mine.set_params(n_mix=MIX, covars_prior=[1, 2, 3]).fit(X)
