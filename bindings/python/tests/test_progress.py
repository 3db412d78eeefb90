"""Progress, signals and threads."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import finish_python, nile, start_python, sticky_model

import libmarkov

ENDLESS_FIT = """
import signal, numpy as np, libmarkov
signal.signal(signal.SIGINT, signal.default_int_handler)
values = np.random.default_rng(0).normal(size=200_000)
start = libmarkov.Model("gaussian", transitions=np.full((8, 8), 1 / 8), means=range(8),
                        covariances=[1] * 8)
try:
    print(flush=True)
    libmarkov.fit(values, start=start, max_rounds=10**9, tolerance=-1, progress={})
except KeyboardInterrupt:
    print("interrupted", start.score([]))
"""


def test_a_callback_sees_each_round():
    seen, threads = [], set()

    def record(progress):
        seen.append(progress)
        threads.add(threading.get_ident())
        return True

    values = [0, 0, 1, 1, 1, 0, 0]
    fit = libmarkov.fit(values, start=sticky_model(), max_rounds=5, tolerance=-1, progress=record)
    assert {progress.round for progress in seen} == set(range(6))
    assert np.all(np.diff([progress.fraction for progress in seen]) >= 0)
    assert np.isnan(seen[0].log_likelihood)
    assert sticky_model().score(values) < seen[-1].log_likelihood <= fit.log_likelihood + 1e-9
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize("reason", [libmarkov.CancelledError, StopIteration, SystemExit])
def test_a_callback_is_not_called_after_it_raises(reason):
    rounds = []

    def stop_at_two(progress):
        rounds.append(progress.round)
        if progress.round == 2:
            raise reason

    with pytest.raises(reason):
        libmarkov.fit([0, 1, 1], start=sticky_model(), tolerance=-1, progress=stop_at_two)
    assert rounds.index(2) == len(rounds) - 1


def test_stop_ends_a_fit_with_its_best_model():
    values, options = [0, 0, 1, 1, 1, 0, 0], dict(start=sticky_model(), tolerance=-1)
    fit = libmarkov.fit(values, **options, progress=lambda now: now.round == 2 and libmarkov.STOP)
    brief = libmarkov.fit(values, **options, max_rounds=fit.rounds)
    assert (fit.stopped, fit.converged, brief.stopped) == (True, False, False)
    assert fit.rounds in (2, 3) and fit.model.to_json() == brief.model.to_json()


def test_stop_ends_a_choice_of_states():
    fit = libmarkov.fit(nile(), range(1, 4), progress=lambda now: now.round and libmarkov.STOP)
    assert (fit.stopped, [one.states for one in fit.candidates], fit.model.states) == (True, [3], 3)


@pytest.mark.parametrize(
    "call",
    [
        lambda **options: sticky_model().score([0], **options),
        lambda **options: libmarkov.Chain([[1]]).classify(**options),
        lambda **options: libmarkov.Chain.estimate([0, 1, 0], **options),
        lambda **options: libmarkov.layer_norm([[1, 2]], **options),
        lambda **options: libmarkov.layer_norm_backward([[1, 2]], [[1, 2]], **options),
    ],
)
def test_stop_cancels_any_other_call(call):
    with pytest.raises(libmarkov.CancelledError):
        call(progress=lambda _: libmarkov.STOP)


def test_a_callback_may_call_the_library():
    model, scores = sticky_model(), []
    model.viterbi([0, 1], progress=lambda _: scores.append(model.score([0])))
    assert scores[0] == pytest.approx(np.log(0.5))


def test_the_bar(capsys):
    libmarkov.fit(nile(), 2, progress=True)
    output, bar = capsys.readouterr()
    assert output == "" and bar.endswith("\n")
    assert "100%" in bar and "log-likelihood -629.8" in bar
    libmarkov.fit(nile(), 2, progress=False)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("progress", ["None", "lambda _: None"])
def test_ctrl_c_stops_a_fit_that_would_not_end(progress):
    process = start_python(ENDLESS_FIT.format(progress))
    process.stdout.readline()
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    assert finish_python(process, timeout=30) == "interrupted 0.0\n"


def test_other_threads_run_during_a_call():
    """With no forced switches, only a call that releases the lock lets the other thread tick."""
    code = """
import sys, threading, time, numpy as np, libmarkov
sys.setswitchinterval(1000)
ticks, seen = [], []
def tick():
    while True:
        ticks.append(time.sleep(0.001))
def watch(_):
    seen.append(len(ticks))
    if seen[-1] > seen[0] + 5:
        raise SystemExit
threading.Thread(target=tick, daemon=True).start()
libmarkov.fit(np.arange(1000.0), 2, starts=1, max_rounds=10**9, tolerance=-1, progress=watch)
print("the fit ended")
"""
    assert finish_python(start_python(code), timeout=30) == ""


def test_threads_share_a_model_and_keep_their_own_errors():
    model = sticky_model()

    def work(symbol):
        with pytest.raises(libmarkov.InvalidArgumentError, match=f" is {symbol},"):
            model.score([symbol])
        return model.score([0])

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(work, range(2, 400))), np.log(0.5))
