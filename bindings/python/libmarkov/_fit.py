"""Fitting a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from . import _generated as c
from ._arguments import (
    FilePath,
    count_or_default,
    file_path,
    integer,
    real_or_default,
    seed_value,
    text,
)
from ._arrays import Parameters
from ._data import Input, Observations, agreed_covariate_names
from ._engine import Engine
from ._errors import InvalidArgumentError
from ._executor import Executor, preparing
from ._fields import Initial, constraint_fields, name_fields
from ._html import fit_html
from ._labels import as_column_names
from ._library import Handle, lib, sized
from ._model import Model
from ._progress import ProgressOption, Watch
from ._report import Reported, read_struct
from ._shared_names import share_names


@dataclass(frozen=True)
class Candidate:
    """The figures of the fit with one of the numbers of states that were tried. See Fit."""

    states: int
    log_likelihood: float
    aic: float
    bic: float
    free_parameters: int
    converged: bool
    starts: int
    collapsed_starts: int


@dataclass(eq=False)
class Fit(Reported):
    """A fitted model, and how the fit went."""

    model: Model
    log_likelihood: float
    aic: float
    bic: float
    free_parameters: int
    """The degrees of freedom that were fitted."""
    rounds: int
    """The rounds of the run that gave the model."""
    resumed_rounds: int
    """Those of them that a checkpoint had already taken."""
    converged: bool
    """Whether that run met the stopping rule."""
    stopped: bool
    """Whether the progress callback returned STOP."""
    starts: int
    agreeing_starts: int
    """The starts, the best included, that came within 0.01 of the best log-likelihood."""
    collapsed_starts: int
    """The starts that were discarded because a state collapsed onto a few points."""
    unused_states: int
    """The states that no observation belongs to."""
    floored_states: int
    """The states with a variance at the floor."""
    ridged_states: int
    """The states whose covariance was singular and received a ridge."""
    candidates: tuple[Candidate, ...]
    """Empty unless a range was given. A stop leaves out those not yet begun."""
    _report: c.markov_report = field(repr=False)

    def _repr_html_(self) -> str:
        return fit_html(self)


def fit(
    observations: Observations,
    states: int | range | None = None,
    *,
    lengths: ArrayLike | None = None,
    missing: float | str | None = None,
    family: str | None = None,
    covariance: str | None = None,
    symbols: int | None = None,
    components: int | None = None,
    lags: int | None = None,
    start: Model | None = None,
    fixed: str | Iterable[str] = (),
    priors: Mapping[str, ArrayLike] | None = None,
    initial: Initial = "free",
    seed: int = 0,
    starts: int | None = None,
    max_rounds: int | None = None,
    tolerance: float | None = None,
    variance_floor: float | None = None,
    column_names: Iterable[str] | None = None,
    symbol_names: Iterable[str] | None = None,
    transition_matrices: int | None = None,
    covariate_names: Iterable[str] | None = None,
    checkpoint: FilePath | None = None,
    checkpoint_rounds: int | None = None,
    resume: bool = False,
    executor: Executor | None = None,
    engine: Engine | None = None,
    progress: ProgressOption = None,
) -> Fit:
    """Fits a model by Baum-Welch: the best of many starts, or the continuation of `start`.

    Args:
        states: May be left out where `start` or a likelihood family settles it. Of a range,
            each is fitted and the one with the lowest BIC is returned.
        family: The default is that of `start`, else "categorical" if there are symbols, else
            "gaussian".
        symbols: The alphabet's size. The default is the largest symbol plus 1.
        components: Of each state of a "gaussian_mixture". The default is 2.
        lags: The earlier responses that a "regression" takes as regressors.
        fixed: The names of the parameters of `start` to hold.
        priors: Imagined observations that each M-step adds, by name.
        starts: The starts that the search tries. The default falls as the data grows.
        max_rounds: The most rounds of any one run. The default is 10,000.
        tolerance: A run has converged when a round gains less log-likelihood than this. The
            default is 1e-9 for each row. A negative value runs all `max_rounds`.
        variance_floor: The least variance. The default is 1e-12 of each column's.
        column_names: The default is those of `start`, else of a data frame, from which they pick.
        symbol_names: The default is those of `start`, else the data's distinct strings.
        transition_matrices: The matrices that the one covariate of a Data chooses from. Without
            it, any covariates make the transitions a multinomial logit.
        covariate_names: The default is those of `start`, else of the Data.
        checkpoint: A file that is replaced, atomically and by rank 0, as the fit goes on.
        checkpoint_rounds: The rounds between checkpoints. The default is 5.
        resume: Whether to continue from `checkpoint` if it exists, on any number of ranks.
        executor: Each of its ranks gives its own sequences, if any, and the same options. All get
            the same result. The default names are those that the ranks find between them.
        engine: The default is that of `start`, else of a Data, else the default engine or this
            rank's share of the machine.
        progress: True for a bar, or a function that is also called after each round of the last
            run. If it returns STOP, the fit ends with its best model so far. An exception cancels
            the fit.
    """
    with preparing(executor):
        columns = as_column_names(column_names)
        alphabet = None if symbol_names is None else tuple(symbol_names)
        steering = as_column_names(covariate_names)
        origin = None
        if start is not None:
            if not isinstance(start, Model):
                raise TypeError(f"start is {start!r}, but must be a Model")
            origin = start._handle
            columns = columns or start.column_names
            alphabet = alphabet or start.symbol_names
            steering = steering or start.covariate_names
        given = Input(observations, lengths, missing, columns, alphabet)
    names = None if executor is None else share_names(executor, given)
    with preparing(executor) as group:
        if names is not None:
            given = names.apply(given, observations, lengths, missing)
        if family is None and start is None and (given.symbol_names or symbols):
            family = "categorical"
        steering = agreed_covariate_names(given.covariate_names, steering)
        pseudo_data = Parameters(priors or {})
        watch = Watch(progress)
        options = watch.options(
            c.markov_fit_options,
            family=text(family, "family"),
            covariance=text(covariance, "covariance"),
            symbols=count_or_default(symbols, "symbols"),
            components=count_or_default(components, "components"),
            lags=0 if lags is None else integer(lags, "lags", least=0),
            start=None if origin is None else origin.address,
            seed=seed_value(seed),
            starts=count_or_default(starts, "starts"),
            max_rounds=count_or_default(max_rounds, "max_rounds"),
            tolerance=real_or_default(tolerance),
            variance_floor=real_or_default(variance_floor),
            priors=pseudo_data.structs,
            prior_count=pseudo_data.count,
            transition_matrices=count_or_default(transition_matrices, "transition_matrices"),
            executor=group and group.address,
            checkpoint=None if checkpoint is None else file_path(checkpoint),
            checkpoint_rounds=count_or_default(checkpoint_rounds, "checkpoint_rounds"),
            resume=bool(resume),
            **constraint_fields(fixed, initial),
            **name_fields(given.column_names, given.symbol_names, steering),
        )
        owner = start._engine if start and engine is None else given.engine(engine, executor)
        if not isinstance(states, range):
            call, counts = lib.markov_fit, [count_or_default(states, "states")]
        elif states and states.step == 1:
            call, counts = lib.markov_choose_states, [states[0], states[-1]]
        else:
            raise InvalidArgumentError(f"states is {states}, but must hold consecutive numbers")
    handle = Handle(lib.markov_model_destroy)
    tried = states if isinstance(states, range) else range(0)
    blank, room = bytes(sized(c.markov_fit_report)), len(tried) or 1
    endings = (c.markov_fit_report * room).from_buffer_copy(blank * room)
    report = sized(c.markov_report)
    status = call(owner, given.struct, *counts, options, handle.address, endings, report)
    stopped = any(ending.stopped for ending in endings)
    watch.finish(status, stopped)
    model = Model._from_handle(handle, owner)
    candidates = tuple(
        read_struct(Candidate, endings[at], states=count)
        for at, count in enumerate(tried)
        if endings[at].starts
    )
    ending = endings[tried.index(model.states) if tried else 0]
    return read_struct(
        Fit, ending, model=model, stopped=stopped, candidates=candidates, _report=report
    )
