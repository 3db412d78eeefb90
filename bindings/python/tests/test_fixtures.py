"""The cases that every binding runs."""

import json

import numpy as np
import pytest
from support import ROOT

import libmarkov
from libmarkov import _generated

FIXTURES = json.loads((ROOT / "bindings/fixtures/cases.json").read_text(encoding="utf-8"))
CASE_KEYS = {"name", "call", "chain", "model", "observations", "options", "start", "steps"}
CASE_KEYS |= {"path", "json", "expect", "error", "cancel"}


def numbers(values):
    return np.array(values, dtype=float)


def make_model(family, parameters):
    return libmarkov.Model(family, **{name: numbers(value) for name, value in parameters.items()})


def observation_arguments(values, lengths=None, missing_code=None):
    return dict(observations=numbers(values), lengths=lengths, missing=missing_code)


def run(case, **extra):
    call, options = case["call"], {**case.get("options", {}), **extra}
    if call == "engine":
        return libmarkov.Engine(**options)
    if call == "load":
        return libmarkov.Model.load(case["path"], **options)
    if call == "from_json":
        return libmarkov.Model.from_json(case["json"], **options)
    options.update({key: case[key] for key in ("start", "steps") if key in case})
    if "chain" in case:
        return getattr(libmarkov.Chain(**case["chain"]), call)(**options)
    model = make_model(**case["model"]) if "model" in case else None
    if "observations" in case:
        options.update(observation_arguments(**case["observations"]))
    if call == "fit":
        return libmarkov.fit(start=model, **options)
    return getattr(model, call)(**options)


def assert_matches(actual, expected):
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_matches(actual[name], value)
    elif isinstance(actual, str | bool):
        assert actual == expected
    else:
        actual, expected = np.ravel(actual), numbers(expected).ravel()
        assert actual.shape == expected.shape
        np.testing.assert_allclose(actual, expected, rtol=0, atol=FIXTURES["tolerance"])


def field(result, key):
    if key == "parameters":
        return result.model.parameters
    if key == "log_likelihood" and isinstance(result, float):
        return result
    return getattr(result, "distribution" if key == "result" else key)


@pytest.mark.parametrize("case", FIXTURES["cases"], ids=lambda case: case["name"])
def test_case(case):
    assert set(case) <= CASE_KEYS
    if "error" in case:
        with pytest.raises(libmarkov.MarkovError) as caught:
            run(case)
        assert set(case["error"]) == {"status", "fragments"}
        assert caught.value.status == getattr(_generated, case["error"]["status"])
        for fragment in case["error"]["fragments"]:
            assert fragment in str(caught.value)
    elif "cancel" in case:
        reason = LookupError("enough")

        def stop(_progress):
            raise reason

        with pytest.raises(LookupError) as caught:
            run(case, progress=stop)
        assert caught.value is reason
    else:
        result = run(case)
        for key, expected in case["expect"].items():
            assert_matches(field(result, key), expected)
