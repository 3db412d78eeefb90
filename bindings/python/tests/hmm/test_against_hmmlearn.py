"""From given parameters and explicit priors, the estimators agree with hmmlearn to 1e-8."""

import functools
import inspect

import numpy as np
import pytest
from hmmlearn import base as their_base
from hmmlearn import hmm as theirs

from libmarkov import hmm as ours

COVARIANCES = ["spherical", "diag", "tied", "full"]
KINDS = [*COVARIANCES, "categorical", "poisson"]
STATES = 3
LENGTHS = [90, 1, 149]

every_kind = pytest.mark.parametrize("kind", KINDS)
both_lengths = pytest.mark.parametrize("lengths", [None, LENGTHS], ids=["one", "several"])


def parameters(kind, columns):
    random = np.random.default_rng(KINDS.index(kind))
    values = {
        "startprob_": random.dirichlet(np.full(STATES, 5)),
        "transmat_": 0.6 * np.eye(STATES) + 0.4 * random.dirichlet(np.full(STATES, 5), STATES),
    }
    if kind == "categorical":
        return values | {"emissionprob_": random.dirichlet(np.ones(5), STATES)}
    if kind == "poisson":
        return values | {"lambdas_": random.uniform(1, 12, (STATES, columns))}
    roots = random.normal(0, 0.5, (STATES, columns, columns))
    full = roots @ roots.transpose(0, 2, 1) + np.eye(columns)
    shaped = {"full": full, "tied": full[0], "diag": full.diagonal(0, 1, 2)}
    covars = shaped.get(kind, full[:, 0, 0])
    return values | {"means_": random.normal(0, 2, (STATES, columns)), "covars_": covars}


def priors(kind, strength, columns):
    if strength == "none":
        return {"covars_prior": 0} if kind in COVARIANCES else {}
    if strength == "hmmlearn's":
        return {"covars_prior": 1e-2, "min_covar": 1e-3} if kind in COVARIANCES else {}
    random = np.random.default_rng(7)

    def draw(*shape):
        return random.uniform(1, 4, shape if strength == "arrays" else None)

    chain = {"startprob_prior": draw(STATES), "transmat_prior": draw(STATES, STATES)}
    if kind == "categorical":
        return chain | {"emissionprob_prior": draw(STATES, 5)}
    if kind == "poisson":
        return chain | {"lambdas_prior": draw(STATES, columns), "lambdas_weight": draw(STATES, 1)}
    weight, scatter = draw(STATES, columns), draw(STATES, columns)
    if kind in ("tied", "full") and strength == "arrays":
        weight, scatter = 1.5, 2 * parameters(kind, columns)["covars_"]
    return chain | {
        "means_prior": draw(STATES, columns) - 3,
        "means_weight": weight,
        "covars_prior": scatter,
        "covars_weight": 6.5,
    }


def estimator(module, kind, columns=2, **settings):
    settings.setdefault("init_params", "")
    if kind in COVARIANCES:
        model = module.GaussianHMM(STATES, kind, **settings)
    else:
        model = getattr(module, f"{kind.title()}HMM")(STATES, **settings)
    for name, value in parameters(kind, columns).items():
        setattr(model, name, value)
    return model


@functools.cache
def drawn(kind, columns):
    return estimator(theirs, kind, columns).sample(sum(LENGTHS), random_state=1)[0]


def pair(kind, columns=2, strength="none", **settings):
    """Our estimator, hmmlearn's, and data that hmmlearn drew."""
    settings |= priors(kind, strength, columns)
    X = drawn(kind, columns)
    return *(estimator(module, kind, columns, **settings) for module in (ours, theirs)), X


def assert_close(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-8)


def assert_same_fit(mine, peer, kind):
    for name in parameters(kind, 1):
        expected = getattr(peer, name)
        if (kind, name) == ("spherical", "covars_") and len(expected) > STATES:
            # Once fitted, hmmlearn repeats each state's matrix for every column.
            expected = expected[:: peer.n_features]
        assert_close(getattr(mine, name), expected)
    assert_close(list(mine.monitor_.history), list(peer.monitor_.history))
    assert mine.monitor_.iter == peer.monitor_.iter
    assert mine.n_features == peer.n_features


@pytest.mark.parametrize("name", [name for name in ours.__all__ if name.endswith("HMM")])
def test_signatures_differ_only_in_the_documented_defaults(name):
    def arguments(function):
        own_default = ("n_iter", "tol", "min_covar", "covars_prior")
        return [
            (each.name, each.kind, each.name in own_default or each.default)
            for each in inspect.signature(function).parameters.values()
        ]

    methods = "__init__ fit score score_samples decode predict predict_proba sample aic bic"
    for method in [*methods.split(), "get_stationary_distribution", "get_params", "set_params"]:
        mine, peer = (getattr(getattr(module, name), method) for module in (ours, theirs))
        assert arguments(mine) == arguments(peer)


@every_kind
@both_lengths
def test_inference(kind, lengths):
    mine, peer, X = pair(kind)
    for method in ("score", "predict_proba", "aic", "bic"):
        assert_close(getattr(mine, method)(X, lengths), getattr(peer, method)(X, lengths))
    for actual, expected in zip(
        mine.score_samples(X, lengths), peer.score_samples(X, lengths), strict=True
    ):
        assert_close(actual, expected)
    assert_close(mine.get_stationary_distribution(), peer.get_stationary_distribution())
    for algorithm in ("viterbi", "map"):
        score, path = peer.decode(X, lengths, algorithm)
        assert_close(mine.decode(X, lengths, algorithm)[0], score)
        actual = mine.set_params(algorithm=algorithm).predict(X, lengths)
        if kind == "categorical" and algorithm == "viterbi":
            # Repeated symbols make ties, so the path need only be as probable.
            assert_close(joint_log_probability(peer, X, lengths, actual), score)
        else:
            assert_close(actual, path)


def joint_log_probability(model, X, lengths, path):
    entering = model.transmat_[np.roll(path, 1), path]
    firsts = np.cumsum([0, *(lengths or [])[:-1]])
    entering[firsts] = model.startprob_[path[firsts]]
    return np.log(entering * model.emissionprob_[path, X[:, 0]]).sum()


@every_kind
@both_lengths
@pytest.mark.parametrize("columns", [1, 2, STATES])
@pytest.mark.parametrize("strength", ["none", "hmmlearn's", "scalars", "arrays"])
def test_each_round(kind, lengths, columns, strength):
    mine, peer, X = pair(kind, columns, strength, n_iter=1)
    for _ in range(4):
        assert_same_fit(mine.fit(X, lengths), peer.fit(X, lengths), kind)


@every_kind
@pytest.mark.parametrize("strength", ["none", "scalars"])
@pytest.mark.parametrize(("n_iter", "tol"), [(200, 0.05), (6, -np.inf), (3, 1e-9), (9, np.inf)])
def test_the_fit_ends_after_the_same_round(kind, strength, n_iter, tol):
    mine, peer, X = pair(kind, strength=strength, n_iter=n_iter, tol=tol)
    assert_same_fit(mine.fit(X, LENGTHS), peer.fit(X, LENGTHS), kind)
    history = peer.monitor_.history
    assert mine.monitor_.converged == (history[-1] - history[-2] < tol)


@every_kind
@pytest.mark.parametrize("strength", ["none", "arrays"])
def test_params_chooses_what_moves(kind, strength):
    letters = estimator(theirs, kind).params
    for params in ["", *letters, *(letters.replace(letter, "") for letter in letters)]:
        if "c" in params and "m" not in params:
            continue  # The next test has these.
        mine, peer, X = pair(kind, strength=strength, params=params, n_iter=2, tol=1e-2)
        assert_same_fit(mine.fit(X, LENGTHS), peer.fit(X, LENGTHS), kind)


@pytest.mark.parametrize("kind", COVARIANCES)
def test_covariances_about_fixed_means(kind):
    """hmmlearn's own update is wrong here, so this takes the closed form on its posteriors."""
    mine, peer, X = pair(kind, params="stc", n_iter=1)
    weights = peer.predict_proba(X)
    deviations = X[:, None] - peer.means_
    scatter = np.einsum("ts,tsa,tsb->sab", weights, deviations, deviations)
    full = scatter / weights.sum(axis=0)[:, None, None]
    expected = {
        "full": full,
        "tied": np.tile(scatter.sum(axis=0) / len(X), (STATES, 1, 1)),
        "diag": full * np.eye(2),
        "spherical": full.trace(0, 1, 2)[:, None, None] / 2 * np.eye(2),
    }
    assert_close(mine.fit(X).covars_, expected[kind])
    assert_close(mine.means_, peer.means_)


@every_kind
def test_init_params_chooses_what_is_replaced(kind):
    given = parameters(kind, 2)
    for letter, replaced in zip(estimator(theirs, kind).params, given, strict=True):
        mine, peer, X = pair(kind, init_params=letter, n_iter=0, random_state=0)
        before = {name: getattr(mine, name) for name in given}
        mine.fit(X)
        peer.fit(X)
        for name in given:
            assert np.allclose(getattr(mine, name), before[name]) == (name != replaced)
            if name != replaced:
                assert_close(getattr(mine, name), getattr(peer, name))


def test_zeros_under_priors():
    mine, peer, X = pair("categorical", strength="scalars", n_iter=2, tol=1e-2)
    for model in (mine, peer):
        model.startprob_ = np.array([1.0, 0, 0])
        model.transmat_ = np.array([[0.9, 0.1, 0], [0, 0.9, 0.1], [0, 0, 1]])
        model.emissionprob_[1] = [0, 0, 0.2, 0.3, 0.5]
    assert_same_fit(mine.fit(X, LENGTHS), peer.fit(X, LENGTHS), "categorical")


def test_a_monitor_of_ones_own_ends_the_fit_and_prints_alike(capsys):
    mine, peer, X = pair("full", n_iter=50)
    printed = []
    for model, module in ((mine, ours), (peer, their_base)):

        class AfterFour(module.ConvergenceMonitor):
            @property
            def converged(self):
                return self.iter == 4

        model.monitor_ = AfterFour(model.monitor_.tol, model.monitor_.n_iter, True)
        model.fit(X)
        printed.append(np.array(capsys.readouterr().err.split(), float))
    assert_same_fit(mine, peer, "full")
    np.testing.assert_allclose(*printed, rtol=0, atol=2e-8)


@every_kind
def test_the_default_fit_is_as_likely_as_hmmlearns_from_the_truth(kind):
    mine, peer, X = pair(kind, n_iter=100, tol=1e-4)
    mine.set_params(init_params=mine.params, n_iter=None, tol=None).fit(X, LENGTHS)
    assert mine.score(X, LENGTHS) >= peer.fit(X, LENGTHS).score(X, LENGTHS) - 1e-6
    assert mine.monitor_.converged
    assert_close(mine.monitor_.history[-1], mine.score(X, LENGTHS))
