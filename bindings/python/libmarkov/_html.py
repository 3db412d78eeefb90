"""Tables for notebooks. They set no text colour or solid background, so they suit any theme."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ._arrays import Array
from ._display import probability_text, shortened, sparse_entries, transitions_caption
from ._sparse import STARTS, TARGETS

if TYPE_CHECKING:
    from ._chain import Chain
    from ._fit import Candidate, Fit
    from ._model import Model

MOST_ROWS = MOST_COLUMNS = 10
MOST_TABLES = 12
MOST_NUMBERS_READ = 2**24
"""A larger array is described but not shown, since reading it means a copy."""
_CELL = "padding:2px 8px;text-align:right"
_PROBABILITIES = ("initial", "probabilities", "weights", "zero_probabilities", "state_priors")


def _cell(text: object, tag: str = "td", shade: float = 0) -> str:
    fill = f";background:rgba(0,114,178,{0.5 * shade:.2f})" if shade >= 0.01 else ""
    return f'<{tag} style="{_CELL}{fill}">{escape(shortened(text)) or "&nbsp;"}</{tag}>'


def _table(caption: str, rows: Iterable[Iterable[str]]) -> str:
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        f'<div><div style="opacity:0.75">{escape(caption)}</div>'
        f'<table style="border-collapse:collapse;color:inherit;margin:0;width:auto">'
        f"{body}</table></div>"
    )


def _section(heading: str, notes: Iterable[str], tables: Iterable[str]) -> str:
    # The classes keep MathJax away from a $ in a name, as does each name having its own element.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{heading}</strong>: {escape(', '.join(notes))}</p>"
        '<div style="display:flex;flex-wrap:wrap;gap:8px 24px;align-items:flex-start;'
        f'overflow-x:auto">{"".join(tables)}</div></div>'
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _grid(
    caption: str,
    values: Array,
    rows: Sequence[object],
    columns: Sequence[object],
    are_probabilities: bool,
) -> str:
    """Shows the top left corner of a matrix. `values` need hold no more than that."""
    if len(rows) > MOST_ROWS or len(columns) > MOST_COLUMNS:
        caption += f" (the start of {len(rows):,} by {len(columns):,})"
    lines = [[_cell(name, "th") for name in ("", *columns[:MOST_COLUMNS])]]
    for name, row in zip(rows[:MOST_ROWS], values[:MOST_ROWS, :MOST_COLUMNS], strict=True):
        cells = (
            _cell(probability_text(value), shade=value)
            if are_probabilities
            else _cell(f"{value:.6g}")
            for value in row
        )
        lines.append([_cell(name, "th"), *cells])
    return _table(caption, lines)


def _model_transitions(model: Model) -> str:
    if model.is_sparse:
        sources, targets, values = sparse_entries(model._array)
        corner = np.zeros((min(model.states, MOST_ROWS),) * 2)
        inside = np.maximum(sources, targets) < len(corner)
        corner[sources[inside], targets[inside]] = values[inside]
    else:
        corner = model["transitions"].reshape(-1, model.states, model.states)[0]
    states = range(model.states)
    return _grid(transitions_caption(model, 0).lower(), corner, states, states, True)


def _parameter(model: Model, name: str) -> str:
    """A table with a row for each state, if the parameter has one, and its other axes flattened."""
    shape = model._shapes[name]
    if math.prod(shape) > MOST_NUMBERS_READ:
        return _table(f"{name}: {' by '.join(map(str, shape))}, too many to show", ())
    if name == "transitions":
        return _model_transitions(model)
    values, caption = model[name], name
    rows: Sequence[object] = range(model.states)
    is_tied = model.covariance == "tied" and not model.components and name.endswith("variances")
    if name == "transition_slopes":
        values = np.moveaxis(values, 1, 0)
    elif is_tied or name == "covariate_centres":
        values, rows = values[np.newaxis], ["all"]
    axes = [range(extent) for extent in values.shape[1:]]
    labels: list[Sequence[object]] = list(axes)
    if name.startswith("probabilities") and axes and len(axes[0]) == len(model.symbol_names):
        labels[0] = model.symbol_names
    elif name in ("transition_slopes", "covariate_centres"):
        labels[0] = model.covariate_names or axes[0]
    elif name == "coefficients":
        labels[0] = model.column_names[1:] or axes[0]
    elif name == "lag_coefficients":
        labels[0] = range(1, model.lags + 1)
    elif model.family != "categorical":
        for axis in range(model.components > 0, len(axes)):
            labels[axis] = model.column_names or axes[axis]
    columns: list[object] = [""] * math.prod(values.shape[1:])
    for place, index in zip(range(MOST_COLUMNS), np.ndindex(values.shape[1:]), strict=False):
        columns[place] = ", ".join(str(names[at]) for names, at in zip(labels, index, strict=True))
    if len(columns) == 1 and labels == axes:
        columns = [""]
    if "," in model.family and (number := name.rpartition("_")[2]).isdigit() and model.column_names:
        caption += f" ({shortened(model.column_names[int(number)])})"
    matrix = values.reshape(len(rows), -1)
    return _grid(caption, matrix, rows, columns, name.startswith(_PROBABILITIES))


def model_html(model: Model) -> str:
    notes = [shortened(model.family), _counted(model.states, "state")]
    notes += [_counted(model.columns, "column"), _counted(model.free_parameters, "free parameter")]
    if model.covariance:
        notes.append(f"{model.covariance} covariance")
    if model.is_sparse:
        notes.append("sparse")
    names = [name for name in model._shapes if name not in (STARTS, TARGETS)]
    if model.layers:
        notes.append(model.layers)
        names = ["initial", "transitions", "state_priors"]
    tables = [_parameter(model, name) for name in names[:MOST_TABLES]]
    if len(names) > MOST_TABLES:
        tables.append(_table(f"and {_counted(len(names) - MOST_TABLES, 'more parameter')}", ()))
    return _section("Model", notes, tables)


def fit_html(fit: Fit) -> str:
    ending = "converged" if fit.converged else "NOT converged"
    notes = [f"{ending} after {_counted(fit.rounds, 'round')}"]
    notes.append(f"{fit.agreeing_starts} of {_counted(fit.starts, 'start')} agreeing")
    for count, noun in (
        (fit.collapsed_starts, "collapsed start"),
        (fit.unused_states, "unused state"),
        (fit.floored_states, "floored state"),
        (fit.ridged_states, "ridged state"),
    ):
        if count:
            notes.append(_counted(count, noun))
    tried: Mapping[int, Candidate | Fit] = {one.states: one for one in fit.candidates}
    tried = tried or {fit.model.states: fit}
    rows = [[_cell(name, "th") for name in ("states", "log-likelihood", "AIC", "BIC", "converged")]]
    for states in sorted(sorted(tried, key=lambda states: tried[states].bic)[:MOST_ROWS]):
        result = tried[states]
        figures = [f"{value:.2f}" for value in (result.log_likelihood, result.aic, result.bic)]
        shade = 0.5 * (len(tried) > 1 and states == fit.model.states)
        texts = (states, *figures, "yes" if result.converged else "no")
        rows.append([_cell(text, shade=shade) for text in texts])
    caption = f"The best {MOST_ROWS} of {len(tried)}" if len(tried) > MOST_ROWS else ""
    return _section("Fit", notes, [_table(caption, rows)]) + model_html(fit.model)


def chain_html(chain: Chain) -> str:
    notes = [_counted(chain.states, "state")]
    if chain.is_sparse:
        notes.append(f"sparse with {chain.entries:,} stored")
    if chain.damping != 1:
        notes.append(f"damping {chain.damping:g}")
    if chain.normalised_rows:
        notes.append(f"{_counted(chain.normalised_rows, 'row')} normalised")
    if (estimate := chain.estimate_report) is not None:
        notes.append(f"estimated from {_counted(estimate.transitions, 'transition')}")
    if max(chain.entries, chain.states * MOST_ROWS) > MOST_NUMBERS_READ:
        return _section("Chain", notes, ())
    # A step from each of the first states gives their rows, with damping and with no dense copy.
    rows = chain.step(np.eye(min(chain.states, MOST_ROWS), chain.states)).distribution
    names = chain.state_names or range(chain.states)
    return _section("Chain", notes, [_grid("transitions", rows, names, names, True)])
