"""Executors, in this process and under mpirun, and checkpoints."""

import os
import pickle
import re
import shutil
import subprocess
import sys

import numpy as np
import on_ranks
import pytest
from support import ROOT, finish_python, start_python

import libmarkov
from libmarkov._library import LOADED_FOLDER

# Open MPI's settings are those of the C tests.
OPEN_MPI = dict(re.findall(r"(OMPI_\w+)=([\w,]+)", (ROOT / "tests/mpi/register.cmake").read_text()))


@pytest.mark.parametrize("check", on_ranks.CHECKS)
def test_a_single_process(check):
    check(libmarkov.Executor())


@pytest.mark.skipif(
    not (shutil.which("mpirun") and LOADED_FOLDER and any(LOADED_FOLDER.glob("libmarkov_mpi.*"))),
    reason="the library was built without MPI",
)
@pytest.mark.parametrize("way", ["alone", "mpi4py"])
def test_three_ranks(way):
    runner = ["-m", "mpi4py"] if way == "mpi4py" else []  # It ends the job if a rank fails.
    command = ["mpirun", "--timeout", "120", "-np", "3", sys.executable, *runner]
    job = subprocess.run(
        [*command, on_ranks.__file__, way],
        env={**os.environ, **OPEN_MPI, "MARKOV_DEVICE": "cpu"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert (job.returncode, job.stdout) == (0, "3 ranks passed\n"), job.stderr


def test_an_absent_mpi_library_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("MARKOV_MPI_LIBRARY", str(tmp_path / "absent.so"))
    code = "import libmarkov as m\ntry: m.Executor.mpi()\nexcept m.UnsupportedError as e: print(e)"
    assert re.search(r"absent\.so.*MARKOV_MPI_LIBRARY", finish_python(start_python(code)))


def test_the_engine_of_a_lone_rank_is_the_default_one():
    executor = libmarkov.Executor()
    executor.engine.close()
    assert executor.engine._handle is libmarkov.default_engine()._handle


def test_misuse():
    with pytest.raises(TypeError, match="mpi4py communicator"):
        libmarkov.Executor.mpi(0)
    with pytest.raises(TypeError, match="must be an Executor"):
        libmarkov.fit([1, 2], 1, executor="mpi")
    with libmarkov.Executor() as executor, pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(executor)
    with pytest.raises(libmarkov.InvalidArgumentError, match="closed"):
        executor.sum(1)


def test_a_stopped_fit_resumes(tmp_path):
    def stop(progress):
        if progress.round == 7:
            raise KeyboardInterrupt

    start = libmarkov.Model("gaussian", **on_ranks.START)
    options = dict(start=start, **on_ranks.observations(on_ranks.SEQUENCES), **on_ranks.TEN_ROUNDS)
    saving = dict(checkpoint=tmp_path / "fit.checkpoint", checkpoint_rounds=3, resume=True)
    with pytest.raises(KeyboardInterrupt):
        libmarkov.fit(**options, **saving, progress=stop)
    resumed, whole = libmarkov.fit(**options, **saving), libmarkov.fit(**options)
    assert (resumed.resumed_rounds, resumed.rounds, whole.resumed_rounds) == (6, 10, 0)
    np.testing.assert_allclose(resumed.model["means"], whole.model["means"], 1e-9)
