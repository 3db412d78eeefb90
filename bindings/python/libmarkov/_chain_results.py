"""The answers to questions about a chain. Their arrays are in the order of its states."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from . import _generated as c
from ._arguments import integer
from ._arrays import Array
from ._errors import InvalidArgumentError
from ._report import Reported
from ._states import State, StateNames, States

Method = Literal["auto", "elimination", "iteration"]
_KINDS = {
    c.MARKOV_STATE_TRANSIENT: "transient",
    c.MARKOV_STATE_RECURRENT: "recurrent",
    c.MARKOV_STATE_ABSORBING: "absorbing",
}


@dataclass(eq=False)
class Answer:
    _states: States = field(repr=False, kw_only=True)

    @property
    def state_names(self) -> StateNames:
        return self._states.names

    def _by_state(self, values: Array) -> dict[State, float]:
        return dict(
            zip(self.state_names or range(self._states.count), values.T.tolist(), strict=True)
        )


@dataclass(eq=False)
class Step(Answer, Reported):
    """The result of Chain.step."""

    distribution: Array
    _report: c.markov_report = field(repr=False)

    def to_dict(self) -> dict[State, float]:
        """Each state's weight; for several vectors, the list of its weights."""
        return self._by_state(self.distribution)


@dataclass(eq=False)
class Solution(Answer, Reported):
    """How an answer was found, by elimination or by iteration."""

    converged: bool
    """Whether the answer is within the tolerance."""
    method: Method
    periodic: bool
    """Whether it concerns a periodic closed class, where a limit need not exist."""
    steps: int
    """The matrix products of an iteration; 0 for elimination."""
    residual: float
    """For a distribution, the L1 distance to its next step."""
    error_estimate: float
    """For a distribution, in L1. It is infinite when there is no estimate."""
    _report: c.markov_report = field(repr=False)


@dataclass(eq=False)
class Convergence(Solution):
    """The result of Chain.converge and of pagerank."""

    distribution: Array

    def to_dict(self) -> dict[State, float]:
        return self._by_state(self.distribution)

    def top(self, count: int = 10) -> dict[State, float]:
        """The likeliest states and their probabilities, in descending order."""
        order = np.argsort(-self.distribution, kind="stable")[: integer(count, "count", least=0)]
        return dict(zip(self._states.listed(order), self.distribution[order].tolist(), strict=True))


@dataclass(eq=False)
class Structure(Answer):
    """The result of Chain.classify."""

    class_of: Array
    """Each state's communicating class. The closed ones come first, by their lowest states."""
    periods: Array
    """Each state's period; 0 if it cannot return to itself."""
    irreducible: bool
    periodic: bool
    """Whether a closed class has a period above 1."""
    _closed_count: int = field(repr=False)
    _kinds: Array = field(repr=False)

    @property
    def kinds(self) -> Array:
        """Each state is "transient", "recurrent" or "absorbing"."""
        return np.array([_KINDS[code] for code in self._kinds.tolist()])

    @functools.cached_property
    def classes(self) -> list[list[State]]:
        """The states of each class."""
        order = self._states.listed(np.argsort(self.class_of, kind="stable"))
        ends = np.cumsum(np.bincount(self.class_of)).tolist()
        return [order[begin:end] for begin, end in itertools.pairwise([0, *ends])]

    @property
    def closed_classes(self) -> list[list[State]]:
        """The states of each class that the chain cannot leave."""
        return self.classes[: self._closed_count]

    @property
    def transient_states(self) -> list[State]:
        return self._of_kind(c.MARKOV_STATE_TRANSIENT)

    @property
    def recurrent_states(self) -> list[State]:
        """The states of the closed classes, class after class."""
        return list(itertools.chain.from_iterable(self.closed_classes))

    @property
    def absorbing_states(self) -> list[State]:
        return self._of_kind(c.MARKOV_STATE_ABSORBING)

    def _of_kind(self, kind: int) -> list[State]:
        return self._states.listed(np.flatnonzero(self._kinds == kind))


@dataclass(eq=False)
class ByClass(Solution):
    """A solution with a part for each closed class."""

    _structure: Structure = field(repr=False)

    @property
    def closed_classes(self) -> list[list[State]]:
        """The states of each class that the chain cannot leave."""
        return self._structure.closed_classes


@dataclass(eq=False)
class Stationary(ByClass):
    """The result of Chain.stationary."""

    combined: Array
    """All the distributions in one vector, which sums to 1 over each closed class."""

    @property
    def distributions(self) -> Array:
        """A row for each closed class."""
        closed = np.arange(self._structure._closed_count)
        return np.where(self._structure.class_of == closed[:, None], self.combined, 0.0)

    @property
    def distribution(self) -> Array:
        """The stationary distribution, which must be unique."""
        if self._structure._closed_count > 1:
            raise InvalidArgumentError(
                f"the chain has {self._structure._closed_count} closed classes, each with its own "
                "stationary distribution; use distributions"
            )
        return self.combined

    def to_dict(self) -> dict[State, float]:
        """Each state's probability within its closed class."""
        return self._by_state(self.combined)


@dataclass(eq=False)
class Absorption(ByClass):
    """The result of Chain.absorption."""

    probabilities: Array | None
    """From each state (row), the probability of ending in each of `closed_classes` (column)."""
    times: Array
    """From each state, the mean steps until it enters a closed class."""


@dataclass(eq=False)
class Hitting(Solution):
    """The result of Chain.hitting."""

    probabilities: Array
    """From each state, the probability of ever being in a target."""
    times: Array
    """The mean steps until then: 0 in a target, and infinite unless the probability is 1."""


@dataclass(eq=False)
class Visits(Solution):
    """The result of Chain.visits."""

    visits: Array
    """The mean visits to each state: infinite in the recurrent states that the start reaches."""

    def to_dict(self) -> dict[State, float]:
        """Each state's visits; for several starts, the list of its visits."""
        return self._by_state(self.visits)


@dataclass(eq=False)
class Spectrum(Reported):
    """The result of Chain.eigenvalues."""

    values: Array
    """Complex. They descend by modulus, then by real part, then by imaginary part."""
    gap: float
    """1 less the second largest modulus: 0 if periodic, or with several closed classes."""
    relaxation_time: float
    """1 / gap."""
    converged: bool
    steps: int
    """The matrix products of an iteration; 0 for a direct method."""
    _report: c.markov_report = field(repr=False)


class MixingTime(float, Reported):
    """The steps of Chain.mixing_time: a float that also has the report."""


@dataclass(frozen=True)
class Balance:
    """The result of Chain.reversibility, which is true if the chain is reversible."""

    reversible: bool
    imbalance: float
    """The largest difference between the stationary flows in the two directions between two
    states, as a share of the larger flow."""
    source: State | None
    """The state from which that larger flow comes; None without an imbalance."""
    target: State | None

    def __bool__(self) -> bool:
        return self.reversible


@dataclass(frozen=True)
class EstimateReport:
    """What a chain was estimated from."""

    transitions: int
    """How many were counted."""
    log_likelihood: float
    """Their log-probability under the chain."""
    never_left: list[State]
    """The states from which no transition was seen. Without pseudo-counts they are absorbing."""
