"""Checks that hold on any number of ranks. test_executor.py also runs this file under mpirun."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import libmarkov

START = dict(transitions=[[0.8, 0.2], [0.3, 0.7]], means=[-1, 2], covariances=[1, 2])
SEQUENCES = np.random.default_rng(0).normal(np.tile(np.repeat([0, 3], 10), (7, 3)))
TEN_ROUNDS = dict(max_rounds=10, tolerance=-1)


def share(executor, whole):
    """Of three ranks, the first has two items, the second none and the third the rest."""
    edges = [0, *[2] * (executor.ranks - 1), len(whole)]
    return whole[edges[executor.rank] : edges[executor.rank + 1]]


def even_share(executor, whole):
    first, last = (len(whole) * (executor.rank + end) // executor.ranks for end in (0, 1))
    return whole[first:last]


def observations(sequences):
    return dict(observations=sequences.ravel(), lengths=[len(one) for one in sequences])


def check_reductions(executor):
    for whole in SEQUENCES[:, 0], SEQUENCES[:, :3]:
        own = share(executor, whole)
        assert_array_equal(executor.max(own), whole.max(axis=0), strict=True)
        assert_allclose(executor.sum(own), whole.sum(axis=0))
        assert_allclose(executor.log_sum_exp(own + 1000), np.logaddexp.reduce(whole + 1000))
        assert_allclose(executor.cumulative_sum(own), share(executor, whole.cumsum(axis=0)))
    assert executor.sum(1) == executor.ranks
    assert executor.max([]) == executor.log_sum_exp([-np.inf]) == -np.inf
    assert (executor.exchanges > 0) == (executor.bytes_sent > 0) == (executor.ranks > 1)


def check_moving_arrays(executor):
    root, copies = executor.ranks - 1, np.array([5, 0, 1, 0, 2])
    huge = np.arange(5, dtype=np.uint64) + np.uint64(2**63)
    for whole in SEQUENCES[:5, ::25], huge, copies > 0, copies.astype(np.float32):
        own = share(executor, whole)
        sent = executor.broadcast(whole if executor.rank == root else None, root)
        assert_array_equal(sent, whole, strict=True)
        assert_array_equal(executor.gather(own), whole, strict=True)
        assert len(executor.gather(own, root=root)) == (5 if executor.rank == root else 0)
        expected = even_share(executor, whole.repeat(copies, axis=0))
        found = executor.redistribute(own, share(executor, copies))
        assert_array_equal(found, expected, strict=True)
    assert executor.broadcast(executor.rank, root) == root


def check_moving_items(executor):
    words, copies = [b"one", b"", b"three", b"four"], [2, 3, 0, 2]
    own = share(executor, words)
    values, lengths = np.frombuffer(b"".join(own), np.uint8), [len(word) for word in own]
    assert [item.tobytes() for item in executor.gather(values, lengths=lengths)] == words
    found = executor.redistribute(values, share(executor, copies), lengths=lengths)
    expected = even_share(executor, [b"one"] * 2 + [b""] * 3 + [b"four"] * 2)
    assert ([item.tobytes() for item in found], len(found)) == (expected, len(expected))


def check_fit_and_score(executor):
    shares_machine = executor.engine._handle is not libmarkov.default_engine()._handle
    assert shares_machine == (executor.node_ranks > 1)
    start = libmarkov.Model("gaussian", **START, engine=executor.engine)
    whole, own = observations(SEQUENCES), observations(share(executor, SEQUENCES))
    score, alone = start.score(**own, executor=executor), start.score(**whole)
    assert_allclose(score, alone, 1e-9)
    assert_allclose(score.scores, share(executor, alone.scores), 1e-9)
    found = libmarkov.fit(**own, start=start, **TEN_ROUNDS, executor=executor)
    for name, value in libmarkov.fit(**whole, start=start, **TEN_ROUNDS).model.parameters.items():
        assert_allclose(found.model[name], value, 1e-9, 1e-9)
    assert libmarkov.fit(**own, states=range(1, 3), starts=2, executor=executor).model.states == 2


def check_strings(executor):
    own = share(executor, ["b", "b", "a", "b", "c"])
    named = libmarkov.fit(own, 1, symbol_names="bca", executor=executor)
    assert_allclose(named.model["probabilities"], [[0.6, 0.2, 0.2]])
    found = libmarkov.fit(own, 1, executor=executor)
    assert found.model.symbol_names == ("a", "b", "c")
    assert_allclose(found.model["probabilities"], [[0.2, 0.6, 0.2]])
    assert_allclose(found.model.score(own, executor=executor), np.log(0.2**2 * 0.6**3))


def check_names_reach_a_rank_without_data(executor):
    frame = pd.DataFrame({"volume": SEQUENCES[0]})
    found = libmarkov.fit(frame if executor.rank == 0 else [], 1, executor=executor)
    assert found.model.column_names == ("volume",)
    if executor.ranks > 1:
        with pytest.raises(libmarkov.InvalidArgumentError, match="other ranks have strings"):
            libmarkov.fit([0] if executor.rank else ["a"], 1, executor=executor)


def check_particles(executor):
    def weigh(batch):
        return -abs(batch.particles - batch.observation)

    walk = libmarkov.ParticleModel(
        lambda at: at.normals, lambda at: at.particles + at.normals, weigh
    )
    for model in walk, libmarkov.StochasticVolatility(0, 0.9, 0.5):
        options = dict(particles=1000, keep_particles=True)
        alone = libmarkov.particle_filter(model, SEQUENCES[0], **options)
        found = libmarkov.particle_filter(model, SEQUENCES[0], **options, executor=executor)
        assert alone.resamplings > 0
        assert_array_equal(found.particles, even_share(executor, alone.particles))
        assert_allclose(found.log_likelihood, alone.log_likelihood, 1e-9)


def check_an_error_reaches_every_rank(executor):
    last = executor.ranks - 1
    at_fault, model = executor.rank == last, libmarkov.Model("gaussian", **START)
    ragged, seed = ([[1], [2, 3]], "x") if at_fault else ([1.0, 2.0], 0)

    def initialise(batch):
        return 1 / 0 if at_fault else batch.normals

    def read_a_file():
        with executor.together():
            Path(__file__ + ".absent" * at_fault).read_bytes()

    walk = libmarkov.ParticleModel(initialise, initialise, lambda batch: batch.particles)
    invalid, run = libmarkov.InvalidArgumentError, libmarkov.particle_filter
    for call, own, others, message in [
        (lambda: executor.sum(ragged), invalid, invalid, "rectangular"),
        (lambda: executor.max(np.nan if at_fault else 0), invalid, invalid, "(?i)nan"),
        (lambda: executor.broadcast(ragged, last), invalid, invalid, "rectangular"),
        (lambda: executor.gather([1], root=seed), TypeError, invalid, "root is 'x'"),
        (lambda: executor.redistribute([1], [1 - at_fault / 2]), invalid, invalid, "copies"),
        (lambda: model.score(ragged, executor=executor), invalid, invalid, "rectangular"),
        (
            lambda: libmarkov.fit([1, 2], 1, seed=seed, executor=executor),
            TypeError,
            invalid,
            "seed",
        ),
        (lambda: run(walk, [1], seed=seed, executor=executor), TypeError, invalid, "seed"),
        (
            lambda: run(walk, [1], executor=executor),
            ZeroDivisionError,
            libmarkov.CancelledError,
            "division|initialise",
        ),
        (read_a_file, FileNotFoundError, libmarkov.FileError, "absent"),
    ]:
        with pytest.raises(own if at_fault else others, match=message) as caught:
            call()
        assert at_fault or str(caught.value).startswith(f"rank {last}: ")
    assert executor.sum(1) == executor.ranks


CHECKS = [value for name, value in vars().copy().items() if name.startswith("check_")]


def main(way):
    if way == "mpi4py":
        from mpi4py import MPI

        world = MPI.COMM_WORLD
        executor = libmarkov.Executor.mpi(world.Split(key=-world.rank))
        assert executor.rank == world.size - 1 - world.rank
        assert libmarkov.Executor.mpi(MPI.COMM_SELF).ranks == 1
        with pytest.raises(libmarkov.InvalidArgumentError, match="null"):
            libmarkov.Executor.mpi(MPI.COMM_NULL)
    else:
        executor = libmarkov.Executor.mpi()
        assert "mpi4py" not in sys.modules
    assert (executor.node_rank, executor.node_ranks) == (executor.rank, executor.ranks)
    for check in CHECKS:
        check(executor)
    passed = executor.sum(1)
    if executor.rank == 0:
        print(f"{passed:.0f} ranks passed")


if __name__ == "__main__":
    main(sys.argv[1])
