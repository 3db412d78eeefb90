"""The fields that a fit's options share with other structs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from . import _generated as c
from ._arguments import choice, text, texts
from ._labels import Names

Initial = Literal["free", "uniform", "stationary"]
_INITIALS = {
    "free": c.MARKOV_INITIAL_FREE,
    "uniform": c.MARKOV_INITIAL_UNIFORM,
    "stationary": c.MARKOV_INITIAL_STATIONARY,
}


def name_fields(
    columns: Iterable[str] | None, symbols: Iterable[str] | None, covariates: Names = ()
) -> dict[str, Any]:
    """The fields that markov_model_spec and markov_fit_options share."""
    column_names, symbol_names = texts(columns, "column_names"), texts(symbols, "symbol_names")
    return dict(
        column_names=column_names,
        column_name_count=len(column_names),
        symbol_names=symbol_names,
        symbol_name_count=len(symbol_names),
        covariate_names=texts(covariates, "covariate_names"),
        covariate_name_count=len(covariates),
    )


def constraint_fields(fixed: str | Iterable[str], initial: Initial) -> dict[str, Any]:
    """The fields that markov_fit_options and markov_standard_error_options share."""
    return dict(
        fixed=text(fixed if isinstance(fixed, str) else ",".join(fixed), "fixed"),
        initial=choice(initial, "initial", _INITIALS),
    )
