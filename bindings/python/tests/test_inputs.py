"""Arrays, pandas objects and strings as input."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from support import SCORE_OF_001, standard_normal, standard_normal_score, sticky_model

import libmarkov
from libmarkov import InvalidArgumentError

LAYOUTS = {
    "c": lambda x: x,
    "fortran": np.asfortranarray,
    "sliced": lambda x: np.repeat(x, 2, axis=1)[::2, ::2],
    "reversed": lambda x: x[::-1, ::-1],
    "repeated row": lambda x: np.broadcast_to(x[1], x.shape),
    "read-only": lambda x: np.broadcast_to(x, x.shape),
    "frame": pd.DataFrame,
}


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "i4", "i2", "i1", "u1", "?"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_arrays_go_in_without_a_copy(layout, dtype):
    values = LAYOUTS[layout]((np.arange(200_000).reshape(-1, 2) % 7).astype(dtype))
    model = standard_normal(2)
    tracemalloc.start()
    score = model.score(values)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50_000
    assert score == pytest.approx(standard_normal_score(values), rel=1e-12)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3],
        (1.0, 2.0, 3.0),
        range(1, 4),
        [[1], [2], [3]],
        [1, None, 2, 3],
        *(np.array([1, 2, 3], dtype) for dtype in [">f8", ">i2", "u2", "u8", "f2", "g", "O"]),
        np.frombuffer(b"\0" + np.array([1.0, 2, 3]).tobytes(), offset=1),
        np.ma.array([1, 9, 2, 3], mask=[0, 1, 0, 0]),
        list(np.ma.masked_equal([[1], [9], [2], [3]], 9)),
        pd.Series([1, 2, 3], index=[7, 5, 6]),
        pd.Series([1, pd.NA, 2, 3], dtype="Int64"),
        pd.Series([1, pd.NA, 2, 3], dtype=object),
        pd.Series([1, None, 2, 3], dtype="category"),
        pd.DataFrame({"x": pd.array([1, None, 2, 3], dtype="Float64")}),
    ],
    ids=lambda values: type(values).__name__,
)
def test_other_numbers_are_converted(values):
    assert standard_normal().score(values) == pytest.approx(standard_normal_score([1, 2, 3]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("code", [-999.9, -99999999, 9.96921e36])
def test_the_missing_code_matches_in_the_type_of_the_data(code, dtype):
    score = standard_normal().score(np.array([1, code, 2], dtype), missing=code)
    assert score == pytest.approx(standard_normal_score([1, 2]))


def test_none_does_not_turn_a_flag_off():
    with pytest.raises(TypeError, match="means is None"):
        standard_normal().forecast([1], means=None)


def test_one_value_broadcast_everywhere():
    values = np.broadcast_to(np.arange(2.0, 12.0)[:1], (5, 2))
    assert standard_normal(2).score(values) == pytest.approx(standard_normal_score([2] * 10))


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([[1, 2], [3]], {}, "not a rectangular array"),
        ([1j], {}, "complex128"),
        (np.array(["2020"], "M8[D]"), {}, "datetime64"),
        ([1, {}], {}, r"observations\[1\] is \{\}"),
        (np.zeros((1,) * 5), {}, "5 dimensions"),
        (1.0, {}, "scalar"),
        (None, {}, "scalar"),
        (["a"], {}, "no symbol_names"),
        ([1, 2, 3], {"lengths": [1.5, 1.5]}, "lengths must be"),
        ([1, 2, 3], {"lengths": [[1, 2]]}, "lengths must be"),
        ([1, 2, 3], {"lengths": []}, "lengths add up to 0"),
        ([1, 2, 3], {"lengths": [4, -1]}, r"lengths\[0\]"),
        ([1, 2, 3], {"missing": 10**400}, "missing"),
        ([1, 2, 3], {"missing": "?"}, "holds numbers"),
    ],
)
def test_bad_observations(values, options, message):
    with pytest.raises(InvalidArgumentError, match=message):
        standard_normal().viterbi(values, **options)


def test_a_model_picks_its_columns_by_name():
    frame = pd.DataFrame({"a": [0.0, 2, 0, 2], "b": [10, 10, 14, 14]})
    model = libmarkov.fit(frame, 1).model
    assert model.column_names == ("a", "b")
    assert model["means"].tolist() == [[1, 12]]
    assert model.score(frame.assign(note="x")[["note", "b", "a"]]) == model.score(frame.to_numpy())
    assert libmarkov.fit(frame, 1, column_names=["b"]).model["means"].tolist() == [[12]]
    with pytest.raises(InvalidArgumentError, match="no column 'b'"):
        model.score(frame.rename(columns={"b": "c"}))
    with pytest.raises(InvalidArgumentError, match="column_names"):
        model.score(libmarkov.Data(frame[["b", "a"]]))


@pytest.mark.parametrize(
    "values",
    [
        "yyx",
        ["y", "y", "x"],
        ["y", "y", "x", None],
        ["y", "y", "x", np.nan],
        np.array(["y", "y", "x"]),
        np.array([[b"y"], [b"y"], [b"x"]]),
        np.array(["y", "y", "x"], "T"),
        np.ma.array(["y", "y", "x", "z"], mask=[0, 0, 0, 1]),
        pd.Series(["y", "y", "x", None]),
        pd.Series(["y", "y", "x", None], dtype="string"),
        pd.Categorical(["y", "y", "x", None], categories=["unused", "x", "y"]),
        pd.DataFrame({"s": ["y", "y", "x"]}, dtype="category"),
        [0, 0, 1],
    ],
    ids=lambda values: type(values).__name__,
)
def test_strings_are_numbered_by_the_model(values):
    model = sticky_model(symbol_names=["y", "x"]).replace(initial=[0.9, 0.1])
    # Forward by hand: [.675, .025], [.384375, .046875], then [.3, .13125] times [.25, .75].
    assert model.score(values) == pytest.approx(np.log(0.1734375))


def test_a_fit_learns_the_alphabet():
    model = libmarkov.fit("GANAÄA", 1, missing="N").model
    assert (model.family, model.symbol_names) == ("categorical", ("A", "G", "Ä"))
    np.testing.assert_allclose(model["probabilities"], [[0.6, 0.2, 0.2]])
    ordered = pd.Categorical(["low", "high", "low"], categories=["low", "high"])
    assert libmarkov.fit(ordered, 1).model.symbol_names == ("low", "high")
    again = libmarkov.fit("GG", start=model).model
    np.testing.assert_allclose(again["probabilities"], [[0, 1, 0]])


def test_bad_strings():
    model = sticky_model(symbol_names=["y", "x"])
    with pytest.raises(InvalidArgumentError, match=r"observations\[2\] is 'z'"):
        model.score("xyz")
    with pytest.raises(InvalidArgumentError, match="with 1 in row 1"):
        model.score(["x", 1])
    with pytest.raises(InvalidArgumentError, match="holds strings"):
        model.score("xy", missing=0)


def test_data_is_a_copy():
    values = np.array([0, 0, 1, 0, 0, 1])
    data = libmarkov.Data(values, [3, 0, 3])
    values[:] = 9
    assert (len(data), data.columns, data.sequences) == (6, 1, 3)
    np.testing.assert_allclose(sticky_model().score(data).scores, [SCORE_OF_001, 0, SCORE_OF_001])
    with pytest.raises(InvalidArgumentError, match="to the Data"):
        sticky_model().score(data, [6])


def test_data_and_model_must_share_their_alphabet():
    model = sticky_model(symbol_names=["y", "x"])
    data = libmarkov.Data("yyx", symbol_names=model.symbol_names)
    assert model.score(data) == pytest.approx(SCORE_OF_001)
    assert libmarkov.fit(data, 1).model.symbol_names == ("y", "x")
    for other in (model, sticky_model()):
        with pytest.raises(InvalidArgumentError, match="symbol_names"):
            other.score(libmarkov.Data("yyx"))


def test_a_fit_runs_where_its_data_is():
    data = libmarkov.Data([1.0, 2.0, 4.0], engine=libmarkov.Engine("reference"))
    assert libmarkov.fit(data, 1).report.backend == "reference"
    assert libmarkov.fit(data, 1, engine=libmarkov.Engine("cpu")).report.backend == "cpu"


def test_a_lone_column_name_is_not_split_into_letters():
    frame = pd.DataFrame({"x": [0.0, 1.0], "y": [2.0, 3.0], "xy": [4.0, 6.0]})
    model = libmarkov.fit(frame, 1, column_names="xy").model
    assert model.column_names == ("xy",)
    np.testing.assert_allclose(model["means"], [[5]])
    assert sticky_model(column_names="toss").column_names == ("toss",)


def test_byte_strings_are_utf8():
    model = sticky_model(symbol_names=["é", "x"])
    assert model.score(np.char.encode(["é", "é", "x"])) == pytest.approx(SCORE_OF_001)
