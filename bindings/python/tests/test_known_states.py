"""Labels and sets of allowed states."""

import math

import numpy as np
import pytest

import libmarkov


def test_labelled_data_fits_in_one_round():
    data = libmarkov.Data([9, 11, 1, 3], labels=[0, 0, 1, 1])
    fit = libmarkov.fit(data, 2)
    assert fit.rounds == 1
    np.testing.assert_allclose(fit.model["means"], [[10], [2]])


def test_only_the_paths_that_agree_count():
    model = libmarkov.Model("likelihood", transitions=np.full((3, 3), 1 / 3))
    allowed = [[True, True, True], [True, True, False]]
    data = libmarkov.Data([[1, 2, 3], [4, 5, 6]], labels=[0, None], allowed=allowed)
    assert model.score(data) == pytest.approx(math.log(1 / 3 * 9 / 3))
    assert list(model.viterbi(data).path) == [0, 1]


def test_a_bad_label_is_named():
    with pytest.raises(libmarkov.InvalidArgumentError, match=r"labels\[1\] is -3"):
        libmarkov.Data([1.0, 2.0], labels=[0, -3])
