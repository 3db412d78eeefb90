"""The estimator protocol, and the behaviour in which the estimators differ from hmmlearn's."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

import libmarkov
from libmarkov.hmm import CategoricalHMM, GaussianHMM, PoissonHMM

every_class = pytest.mark.parametrize("kind", [GaussianHMM, CategoricalHMM, PoissonHMM])
COUNTS = np.tile([0, 1, 0, 2, 1, 0, 9, 8, 9, 7, 8, 9], 5)[:, None]


def levels(*means, rows=40):
    """Runs of the given means, each with variance exactly 1."""
    return (np.repeat(means, rows) + np.resize([-1.0, 1.0], rows * len(means)))[:, None]


def given(model, **attributes):
    defaults = {"startprob_": [0.5, 0.5], "transmat_": [[0.75, 0.25], [0.25, 0.75]]}
    for name, value in (defaults | attributes).items():
        setattr(model, name, value)
    return model


@every_class
def test_clone_get_params_and_set_params(kind):
    prior = np.full((2, 2), 2.0)
    model = kind(2, transmat_prior=prior, random_state=3)
    assert model.get_params()["transmat_prior"] is prior
    assert model.set_params(n_iter=7, tol=-np.inf) is model
    copy = clone(model.fit(COUNTS))
    assert model.monitor_.iter == 7
    check_is_fitted(model)
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    with pytest.raises(NotFittedError, match="set its startprob_"):
        copy.score(COUNTS)
    assert copy.fit(COUNTS).score(COUNTS) == model.score(COUNTS)
    assert pickle.loads(pickle.dumps(model)).score(COUNTS) == model.score(COUNTS)
    with pytest.raises(ValueError, match="no parameter 'rounds'"):
        model.set_params(n_iter=1, rounds=1)
    assert model.n_iter == 7
    assert repr(kind(4, tol=0.5)) == f"{kind.__name__}(n_components=4, tol=0.5)"


def test_grid_search_and_pipeline():
    X = levels(*[0, 20] * 4, rows=10)
    search = GridSearchCV(GaussianHMM(), {"n_components": [1, 2]}, cv=2).fit(X)
    assert search.best_params_ == {"n_components": 2}
    path = make_pipeline(StandardScaler(), GaussianHMM(2)).fit(X).predict(X)
    assert np.array_equal(path, X[:, 0] > 10)


def test_scikit_learn_is_not_needed():
    script = """
import sys
sys.modules.update(sklearn=None, scipy=None, hmmlearn=None, pandas=None)
from libmarkov.hmm import GaussianHMM
model = GaussianHMM(**GaussianHMM().set_params(n_components=2).get_params())
try:
    model.predict([0])
except ValueError as error:
    print(error)
print(model.fit([0, 1, 2, 50, 51, 52] * 9).predict([1, 51]))
"""
    package_folder = Path(libmarkov.__file__).parents[1]
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=package_folder, text=True)
    assert "is not fitted" in printed
    assert printed.endswith("[0 1]\n")


def test_defaults_do_not_depend_on_units_and_min_covar_is_a_floor():
    X = levels(0) * 1e-3
    assert GaussianHMM().fit(X).covars_ == pytest.approx(np.array([[[1e-6]]]))
    assert GaussianHMM(min_covar=0.01).fit(X).covars_ == 0.01


def test_given_parameters_run_to_convergence_by_default():
    model = given(GaussianHMM(2, init_params="c"), means_=[[6], [4]]).fit(levels(0, 10))
    assert model.monitor_.converged
    assert len(model.monitor_.history) == model.monitor_.iter
    assert model.means_[:, 0] == pytest.approx([10, 0], abs=1e-9)


@pytest.mark.parametrize("covariance", ["diag", "full", "spherical", "tied"])
def test_a_left_to_right_chain_gets_its_states_in_order_of_time(covariance):
    model = GaussianHMM(3, covariance, params="tmc", init_params="mc")
    given(model, startprob_=[1, 0, 0], transmat_=[[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]])
    model.fit(levels(20, 0, 40))
    assert model.means_[:, 0] == pytest.approx([20, 0, 40], abs=1e-9)
    assert model.covars_ == pytest.approx(np.ones((3, 1, 1)))


def test_parameters_that_are_neither_given_nor_fitted_are_uniform():
    assert list(PoissonHMM(2, params="tl").fit(COUNTS).startprob_) == [0.5, 0.5]
    assert (PoissonHMM(2, params="l").fit(COUNTS).transmat_ == 0.5).all()


def test_a_prior_may_have_an_entry_for_each_state():
    X = np.hstack([levels(0, 100)] * 3)
    model = GaussianHMM(2, means_prior=[102, 2], means_weight=[40, 120]).fit(X)
    assert model.means_ == pytest.approx(np.array([[101] * 3, [1.5] * 3]))


def test_missing_rows_are_marginalised():
    model = given(GaussianHMM(2), means_=[[0], [1]], covars_=[[1], [1]])
    assert model.bic([0, 50, 1, np.nan]) == pytest.approx(7 * np.log(3) + 2 * 1204.403213042)


def test_an_impossible_sequence_is_named():
    model = given(CategoricalHMM(2), transmat_=np.eye(2), emissionprob_=np.eye(2))
    assert model.score([[0, 0, 1]]) == -np.inf
    with pytest.raises(libmarkov.ImpossibleError, match="step 2"):
        model.predict([0, 0, 1])
    assert list(model.get_stationary_distribution()) == [0.5, 0.5]


def test_sampling():
    model = given(PoissonHMM(2, random_state=5), lambdas_=[[1, 2], [100, 200]])
    X, states = model.sample(4000)
    assert (X.shape, X.dtype, states.dtype) == ((4000, 2), np.int64, np.int64)
    assert X[states == 1].mean(axis=0) == pytest.approx([100, 200], abs=2)
    assert np.array_equal(model.sample(4000)[0], X)
    assert {model.sample(1, seed, currstate=1)[1][0] for seed in range(20)} == {1}
    for source in (None, np.random.RandomState(0), np.random.default_rng(0)):
        model.random_state = source
        assert not np.array_equal(model.sample(50)[0], model.sample(50)[0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"transmat_prior": [[1, 1], [0.5, 1]]}, r"transmat_prior\[1\]\[0\] is 0.5"),
        ({"startprob_prior": np.nan}, "startprob_prior is nan"),
        ({"params": "stm"}, "a letter of params is 'm'"),
        ({"n_components": 3}, "n_components is 3"),
        ({"n_features": 3}, "is 3"),
        ({"n_iter": -1}, "n_iter is -1"),
        ({"tol": np.nan}, "tol is nan"),
        ({"implementation": "fast"}, "implementation is 'fast'"),
    ],
)
def test_a_refused_fit_changes_nothing(settings, message):
    model = given(CategoricalHMM(2, init_params=""), emissionprob_=np.eye(2)).set_params(**settings)
    with pytest.raises(ValueError, match=message):
        model.fit([0, 1, 1])
    assert model.startprob_ == [0.5, 0.5]
