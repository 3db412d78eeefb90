"""PageRank in one call."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from numpy.typing import ArrayLike

from ._chain import Chain
from ._chain_making import Dangling
from ._chain_results import Convergence, Method
from ._engine import Engine
from ._progress import ProgressOption
from ._sparse import SparseMatrix
from ._states import Weights


def pagerank(
    *,
    adjacency: ArrayLike | SparseMatrix | None = None,
    edges: Iterable[Any] | None = None,
    damping: float = 0.85,
    restart: Weights | None = None,
    dangling: Dangling = "restart",
    states: int | None = None,
    state_names: Iterable[Hashable] | None = None,
    tolerance: float | None = None,
    max_steps: int | None = None,
    method: Method = "auto",
    engine: Engine | None = None,
    progress: ProgressOption = None,
) -> Convergence:
    """Ranks the states of a graph by the long-run distribution of a walk with restarts.

    Give either `adjacency`, whose row i holds the weights of the edges from state i, or `edges`,
    as rows of (source, target) or (source, target, weight). Both go by name, since three rows of
    three could be either. `states` counts any that no edge mentions too. The other options are
    those of Chain and of Chain.converge. Not converging is no error: look at `converged`.
    """
    options: dict[str, Any] = dict(
        damping=damping, restart=restart, dangling=dangling, state_names=state_names, engine=engine
    )
    if edges is not None and adjacency is None:
        chain = Chain.from_edges(edges, states=states, **options)
    elif adjacency is not None and edges is None:
        if states is not None:
            raise TypeError("states goes with edges; an adjacency matrix has a row for each")
        chain = Chain(adjacency, normalise=True, borrow=True, **options)
    else:
        raise TypeError("pagerank takes either an adjacency matrix or edges")
    with chain:
        return chain.converge(
            tolerance=tolerance, max_steps=max_steps, method=method, progress=progress
        )
