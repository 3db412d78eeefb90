"""The whole default fit, from nothing but the data and the number of states."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import libmarkov
from comparison.ours import Calls
from comparison.workloads import named

from .measure import Finding, Settings, calls_on, timed


def _default_fit(calls: Calls) -> libmarkov.Fit:
    states = calls.workload.recipe.states
    return libmarkov.fit(
        calls.data, states, lengths=calls.lengths, covariance="diag", engine=calls.engine
    )


def fit(settings: Settings) -> Iterator[Finding]:
    """The default fit, with diagonal covariances. Fleet has its CPU size on every device."""
    for workload in settings.generate(named(name, "cpu") for name in ("long", "sticky", "fleet")):
        for device in reversed(settings.devices):
            calls = calls_on(device, workload)
            calls.em()
            ms, result = timed(functools.partial(_default_fit, calls))
            keys = ("rounds", "converged", "starts", "log_likelihood")
            details = {key: getattr(result, key) for key in keys}
            yield Finding(f"{device} {workload.recipe.name}", ms, " ms", details=details)
