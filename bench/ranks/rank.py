"""What each rank runs: the fits in a folder that the command has filled."""

from __future__ import annotations

import pickle
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import libmarkov
import numpy as np
from comparison.answers import parameters
from comparison.workloads import Array


@dataclass(frozen=True)
class Order:
    """One fit. Its values are sequences x steps x features, in the file `name`.npy."""

    name: str
    start: str
    """The model's JSON."""
    rounds: int


@dataclass(frozen=True)
class Result:
    answer: Array
    fit_ms: float
    """The whole call, with what comes before the first round and after the last."""
    round_ms: list[float]
    """On rank 0, from the end of each round to the end of the next."""
    exchanges: float
    bytes_sent: list[float]
    """By each rank. Like `exchanges`, it is the median of a round."""


def fit(
    order: Order,
    values: Array,
    engine: libmarkov.Engine,
    executor: libmarkov.Executor,
) -> Result:
    """Times the rounds within one fit of this rank's `values`."""
    sequences, steps, features = values.shape
    data = libmarkov.Data(values.reshape(-1, features), [steps] * sequences, engine=engine)
    start = libmarkov.Model.from_json(order.start, engine=engine)
    marks: dict[int, tuple[float, int, int]] = {}

    def mark(progress: libmarkov.Progress) -> None:
        # The last round only scores its model, so it is no whole one.
        if 0 < progress.round < order.rounds and progress.round not in marks:
            now = 1000 * time.perf_counter()
            marks[progress.round] = now, executor.exchanges, executor.bytes_sent

    executor.sum(0)  # So that the ranks begin together.
    began = time.perf_counter()
    found = libmarkov.fit(
        data, start=start, max_rounds=order.rounds, tolerance=-1, executor=executor, progress=mark
    )
    fit_ms = 1000 * (time.perf_counter() - began)
    spans = np.diff(list(marks.values()), axis=0) / np.diff(list(marks))[:, None]
    _, exchanges, bytes_sent = np.median(spans, axis=0)
    return Result(
        answer_of(found),
        fit_ms,
        spans[:, 0].tolist(),
        float(exchanges),
        executor.gather(bytes_sent).tolist(),
    )


def answer_of(found: libmarkov.Fit) -> Array:
    model = found.model
    fitted = parameters(model["transitions"], model["means"], model["covariances"])
    return np.concatenate([[found.log_likelihood], model["initial"], fitted.ravel()])


def main(folder: Path) -> None:
    executor = libmarkov.Executor.mpi()
    engine = libmarkov.Engine("cpu", threads=1)
    results = []
    for order in pickle.loads((folder / "orders").read_bytes()):
        whole = np.load(folder / f"{order.name}.npy", mmap_mode="r")
        share = np.array_split(whole, executor.ranks)[executor.rank]
        results.append(fit(order, np.asarray(share), engine, executor))
    if executor.rank == 0:
        (folder / "results").write_bytes(pickle.dumps([vars(result) for result in results]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
