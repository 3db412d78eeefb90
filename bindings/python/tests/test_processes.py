"""Forked children, memory and loading, each in an interpreter of its own."""

from support import finish_python, start_python

FORK = """
import multiprocessing, warnings, numpy as np, libmarkov
warnings.simplefilter("ignore", DeprecationWarning)  # Forking with threads is the point.
libmarkov.devices()
values = np.random.default_rng(0).normal(size=500_000)
model = libmarkov.Model("gaussian", transitions=[[0.9, 0.1], [0.2, 0.8]], means=[0, 1],
                        covariances=[1, 1], engine=libmarkov.Engine("cpu", threads=3))
score = model.score(values)
libmarkov.fit(values[:100], 2)

def work(sent):
    scores = model.score(values), sent.score(values)
    model.close()
    return scores, libmarkov.fit([0, 2], 1).model

with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    for scores, fitted in pool.map(work, [model] * 3, chunksize=1):
        np.testing.assert_allclose(scores, score, rtol=1e-10)
        print(fitted["means"].item())
"""

CYCLES = """
import gc, resource, numpy as np, libmarkov
gc.disable()  # Dropping the last reference must be enough.
matrix, values = np.full((2, 2), 0.5), np.array([0, 1, 1])

def cycle(number):
    engine = libmarkov.Engine("cpu", threads=1)
    libmarkov.Chain(matrix, engine=engine)
    model = libmarkov.Model("categorical", transitions=matrix, probabilities=matrix, engine=engine)
    data = libmarkov.Data(values, engine=engine)
    if number % 10 == 0:
        model.viterbi(data).scores
        model.score(values, [1, 2]).report
        libmarkov.fit(data, start=model, max_rounds=1).model.to_json()
        try:
            model.score(data, progress=lambda _: 1 / 0)
        except ZeroDivisionError:
            pass

for count in (2_000, 100_000):
    for number in range(count):
        cycle(number)
    with open("/proc/self/statm") as statistics:
        print(int(statistics.read().split()[1]) * resource.getpagesize())
"""


def test_forked_children_use_inherited_and_pickled_models():
    assert finish_python(start_python(FORK)).split() == ["1.0"] * 3


def test_memory_stays_flat():
    before, after = map(int, finish_python(start_python(CYCLES), timeout=600).split())
    # Losing one smallest allocation in each cycle would add 3.2 MB.
    assert after - before < 1_000_000


def test_a_missing_library_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("MARKOV_LIBRARY", str(tmp_path / "absent.so"))
    _, errors = start_python("import libmarkov").communicate()
    assert "ImportError: cannot load the native library" in errors and "absent.so" in errors
