"""The particle filter, against exact filters."""

import dataclasses
import signal

import numpy as np
import pytest
from support import SCORE_OF_001, nile

import libmarkov
from libmarkov import LinearGaussian, ParticleModel, StochasticVolatility, particle_filter

TRACK = LinearGaussian(
    initial_mean=np.array([0.5, -1]),
    initial_covariance=np.array([[1, 0.3], [0.3, 0.5]]),
    transition=np.array([[0.9, 0.4], [0, 0.7]]),
    transition_covariance=np.array([[0.3, 0.1], [0.1, 0.2]]),
    observation=np.array([[1, 0], [0.5, 1], [0, -1]]),
    observation_covariance=np.diag([1, 2, 1.5]),
)
SEEN = np.random.default_rng(0).normal(size=(12, 3))
SEEN[3] = SEEN[7, 1] = np.nan
WALK = ParticleModel(
    lambda batch: batch.normals,
    lambda batch: batch.particles + batch.normals,
    lambda batch: -0.5 * (batch.particles - batch.observation) ** 2,
)


def kalman(model, rows):
    mean, covariance = model.initial_mean, model.initial_covariance
    log_likelihood, means, covariances = 0, [], []
    for row in rows:
        seen = ~np.isnan(row)
        sensor = model.observation[seen]
        surprise = row[seen] - sensor @ mean
        spread = sensor @ covariance @ sensor.T + model.observation_covariance[np.ix_(seen, seen)]
        log_likelihood -= surprise @ np.linalg.solve(spread, surprise) / 2
        log_likelihood -= np.linalg.slogdet(2 * np.pi * spread)[1] / 2
        gain = covariance @ sensor.T @ np.linalg.inv(spread)
        means.append(mean + gain @ surprise)
        covariances.append(covariance - gain @ sensor @ covariance)
        mean = model.transition @ means[-1]
        covariance = model.transition @ covariances[-1] @ model.transition.T
        covariance = covariance + model.transition_covariance
    return log_likelihood, means, covariances


def as_callbacks(model):
    start, noise = map(np.linalg.cholesky, (model.initial_covariance, model.transition_covariance))
    variances = np.diag(model.observation_covariance)

    def weigh(batch):
        squares = (batch.observation - batch.particles @ model.observation.T) ** 2
        return -0.5 * np.nansum(squares / variances + np.log(2 * np.pi * variances), axis=1)

    return ParticleModel(
        lambda batch: model.initial_mean + batch.normals @ start.T,
        lambda batch: batch.particles @ model.transition.T + batch.normals @ noise.T,
        weigh,
        dimensions=2,
    )


@pytest.mark.parametrize("model", [TRACK, as_callbacks(TRACK)], ids=["built in", "callbacks"])
def test_it_agrees_with_a_kalman_filter(model):
    found = particle_filter(model, SEEN, particles=100_000)
    log_likelihood, means, covariances = kalman(TRACK, SEEN)
    # The variances are below 1, so an estimate's standard error is about that of a unit mean.
    error = 5 / np.sqrt(found.least_effective_size)
    assert error < 0.05
    assert found.log_likelihood == pytest.approx(log_likelihood, abs=error * np.sqrt(len(SEEN)))
    np.testing.assert_allclose(found.means, means, atol=error)
    np.testing.assert_allclose(found.covariances, covariances, atol=error)
    assert found.least_effective_size == found.effective_sizes.min()
    assert found.resamplings == np.sum(found.effective_sizes[:-1] <= 50_000) > 0


def test_uniform_draws_give_the_forward_filter():
    model = ParticleModel(
        lambda batch: batch.uniforms < 0.5,
        lambda batch: batch.particles != (batch.uniforms < 0.25),
        lambda batch: np.log(np.where(batch.particles == batch.observation, 0.75, 0.25)),
        normals=0,
        uniforms=1,
    )
    found = particle_filter(model, [0, 0, 1], particles=100_000)
    assert found.log_likelihood == pytest.approx(SCORE_OF_001, abs=0.02)


def test_a_constant_volatility_is_a_normal_distribution():
    returns = np.diff(np.log(nile()))
    found = particle_filter(StochasticVolatility(-3, 0.5, 0), returns, particles=10)
    expected = -0.5 * np.sum(np.log(2 * np.pi) - 3 + returns**2 * np.exp(3))
    assert found.log_likelihood == pytest.approx(expected, rel=1e-9)
    np.testing.assert_allclose(found.means, np.full((len(returns), 1), -3))


def test_the_options():
    usual = particle_filter(TRACK, SEEN, particles=500, keep_particles=True)
    np.testing.assert_allclose(np.exp(usual.log_weights) @ usual.particles, usual.means[-1], 1e-6)
    lean = particle_filter(TRACK, SEEN, particles=500, covariances=False)
    assert lean.covariances is lean.particles is lean.log_weights is None
    assert lean.log_likelihood == usual.log_likelihood
    assert particle_filter(TRACK, SEEN, particles=500, seed=1).means[0, 0] != usual.means[0, 0]
    assert particle_filter(TRACK, SEEN, resample_below=0).resamplings == 0
    assert particle_filter(TRACK, SEEN, resample_below=1).resamplings == len(SEEN) - 1
    reference = libmarkov.Engine("reference")
    assert particle_filter(TRACK, SEEN, engine=reference).report.backend == "reference"


def test_batches_cover_the_particles_and_outlive_the_call():
    batches = []
    model = dataclasses.replace(WALK, propagate=lambda one: batches.append(one) or one.normals)
    found = particle_filter(model, [1, 2], particles=100_001, keep_particles=True)
    assert [one.first for one in batches] == [0, *np.cumsum([one.count for one in batches])[:-1]]
    assert {(one.step, *one.observation) for one in batches} == {(1, 2)}
    np.testing.assert_array_equal(np.vstack([one.normals for one in batches]), found.particles)


@pytest.mark.parametrize("role", ["initialise", "propagate", "weigh", "progress"])
def test_an_exception_comes_back_as_itself(role):
    error = LookupError("mine")

    def fail(_):
        raise error

    with pytest.raises(LookupError) as caught:
        if role == "progress":
            particle_filter(WALK, [1, 2], progress=fail)
        else:
            particle_filter(dataclasses.replace(WALK, **{role: fail}), [1, 2])
    assert caught.value is error


def test_ctrl_c_stops_a_callback():
    model = dataclasses.replace(WALK, weigh=lambda _: signal.raise_signal(signal.SIGINT))
    # A background job inherits an ignored SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            particle_filter(model, [1, 2])
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(weigh=lambda _: None), "weigh returned None"),
        (dict(weigh=lambda _: 0.0), r"at step 0, weigh returned shape \(\)"),
        (dict(propagate=lambda batch: batch.particles.T), r"at step 1, propagate .* \(1, 10\)"),
        (dict(initialise=lambda batch: batch.particles), "initialise left dimension 0"),
        (dict(propagate=3), "propagate is 3"),
        (dict(dimensions=0), "dimensions is 0"),
    ],
)
def test_a_bad_model_is_named(change, message):
    with pytest.raises((TypeError, libmarkov.InvalidArgumentError), match=message):
        particle_filter(dataclasses.replace(WALK, **change), [1, 2], particles=10)
