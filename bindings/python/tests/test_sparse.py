"""Sparse transitions, in and out of SciPy."""

import pickle
import sys

import numpy as np
import pytest
from scipy import sparse

import libmarkov

DENSE = np.array([[0.25, 0.75, 0], [0, 0, 1], [0.5, 0.125, 0.375]])
COUNTS = [1, 4, 9, 0, 5, 8, 12, 2]


def poisson(transitions, **more):
    return libmarkov.Model("poisson", transitions=transitions, rates=[1, 4, 9], **more)


@pytest.mark.parametrize(
    "form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.dok_array]
)
def test_each_format_goes_in_and_rows_come_out(form):
    model = poisson(form(DENSE))
    assert model.is_sparse
    assert model.score(COUNTS) == pytest.approx(poisson(DENSE).score(COUNTS), abs=1e-12)
    matrix = pickle.loads(pickle.dumps(model))["transitions"]
    assert isinstance(matrix, sparse.csr_array)
    assert matrix.nnz == 6
    np.testing.assert_array_equal(matrix.toarray(), DENSE)


def test_unsorted_and_repeated_entries_mean_what_they_do_in_scipy():
    columns = [1, 0, 1, 2, 2, 1, 0]
    given = sparse.csr_array(([1, 1, 2, 7, 3, 1, 4], columns, [0, 3, 4, 7]))
    np.testing.assert_array_equal(poisson(given, normalise=True)["transitions"].toarray(), DENSE)
    assert given.indices.tolist() == columns


def test_replacing_changes_the_storage():
    model = poisson(DENSE).replace(transitions=sparse.eye_array(3))
    assert model.replace(rates=[1, 2, 3])["transitions"].nnz == 3
    assert not model.replace(transitions=DENSE).is_sparse


def test_a_fit_keeps_its_zeros():
    start = poisson(sparse.csr_array(DENSE))
    values = start.sample(500, seed=1).values
    fitted = libmarkov.fit(values, start=start, max_rounds=5).model["transitions"]
    expected = libmarkov.fit(values, start=poisson(DENSE), max_rounds=5).model["transitions"]
    assert fitted.nnz == 6
    np.testing.assert_allclose(fitted.toarray(), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("gamma", dict(shapes=[1, 2, 5], scales=[1, 2, 2])),
        ("regression", dict(intercepts=[0, 3, 6], lag_coefficients=[0.5] * 3, variances=[1, 2, 1])),
        (
            "gaussian_mixture",
            dict(
                covariance="spherical",
                weights=np.full((3, 2), 0.5),
                means=np.arange(6.0).reshape(3, 2, 1),
                covariances=np.ones((3, 2)),
            ),
        ),
    ],
)
def test_other_families_fit_as_with_a_dense_matrix(family, parameters):
    dense = libmarkov.Model(family, transitions=DENSE, **parameters)
    values = dense.sample(200, seed=1).values
    start = dense.replace(transitions=sparse.csr_array(DENSE))
    fitted, right = (libmarkov.fit(values, start=each, max_rounds=2) for each in (start, dense))
    assert fitted.model.score(values) == pytest.approx(right.model.score(values), abs=1e-8)


def test_bad_matrices_are_refused():
    with pytest.raises(ValueError, match="square"):
        poisson(sparse.eye_array(3, 4))
    with pytest.raises(ValueError, match="row 1 is empty"):
        poisson(sparse.csr_array(np.diag([1, 0, 1])))
    with pytest.raises(ValueError, match="transition_starts is given"):
        poisson(sparse.eye_array(3), transition_starts=[0, 1, 2, 3])


def test_the_three_vectors_need_no_scipy(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy", None)
    model = poisson([1, 1, 1], transition_starts=[0, 1, 2, 3], transition_targets=[1, 2, 0])
    copy = libmarkov.Model("poisson", **model.parameters)
    assert copy.viterbi([1, 4, 9, 1]).path.tolist() == [0, 1, 2, 0]
    with pytest.raises(ImportError, match="use Model"):
        model["transitions"]
