"""SciPy's sparse matrices as the three parameters of sparse transitions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from ._arrays import Array
from ._errors import InvalidArgumentError

STARTS, TARGETS = "transition_starts", "transition_targets"


class SparseMatrix(Protocol):
    """A SciPy sparse array or matrix, in any format."""

    def tocsr(self, copy: bool = ...) -> Any: ...


def require_square(matrix: Any) -> None:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InvalidArgumentError(f"transitions has shape {matrix.shape}, but must be square")


def expanded(parameters: Mapping[str, Any]) -> Mapping[str, Any]:
    """The parameters, with a SparseMatrix of transitions taken apart."""
    matrix: Any = parameters.get("transitions")
    if not hasattr(matrix, "tocsr"):
        return parameters
    require_square(matrix)
    for name in (STARTS, TARGETS):
        if parameters.get(name) is not None:
            raise InvalidArgumentError(f"{name} is given, but transitions is a sparse matrix")
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()  # This sorts each row too.
    return {**parameters, "transitions": rows.data, STARTS: rows.indptr, TARGETS: rows.indices}


def csr_array(
    values: Array, starts: Array, targets: Array, *, instead: str = "Model.parameters"
) -> Any:
    try:
        from scipy import sparse
    except ImportError as error:
        raise ImportError(
            f"sparse transitions come out as a SciPy matrix; without SciPy, use {instead}"
        ) from error
    index = np.int32 if len(values) < 2**31 else np.int64
    shape = (len(starts) - 1,) * 2
    return sparse.csr_array((values, targets.astype(index), starts.astype(index)), shape)
