# frozen_string_literal: true

require_relative 'helper'

class ParticlesTest < MarkovTest
  SERIES = [0.3, -0.5, nil, 1.2, 0.8].freeze

  def log_normal(miss, variance)
    -0.5 * (Math.log(2 * Math::PI * variance) + (miss**2).fdiv(variance))
  end

  # Of x[0] ~ N(0, 1), x[t] ~ N(0.8 x[t-1], 0.25) and y[t] ~ N(x[t], 1).
  def assert_kalman(filtered, delta)
    mean = total = 0.0
    variance = 1.0
    SERIES.each_with_index do |value, step|
      if value
        total += log_normal(value - mean, variance + 1)
        variance /= variance + 1
        mean += variance * (value - mean)
      end
      assert_close [mean, variance], [filtered.means[step], filtered.covariances[step]], delta
      mean *= 0.8
      variance = (0.64 * variance) + 0.25
    end
    assert_close total, filtered.log_likelihood, delta
  end

  def callbacks(**changes)
    ParticleModel.new(
      initialise: :normals.to_proc,
      propagate: ->(b) { b.particles.zip(b.normals).map { |(x), (z)| (0.8 * x) + (0.5 * z) } },
      weigh: ->(b) { b.particles.map { |(x)| log_normal(b.observation[0] - x, 1) } }, **changes
    )
  end

  # Each tolerance is 5 / sqrt(particles).
  def test_the_linear_model_is_a_kalman_filter
    model = LinearGaussian.new(initial_mean: 0, initial_covariance: 1, transition: 0.8,
                               transition_covariance: 0.25, observation: 1,
                               observation_covariance: 1)
    assert_kalman Markov.particle_filter(model, SERIES, particles: 250_000), 0.01
  end

  def test_callbacks_are_a_kalman_filter
    assert_kalman Markov.particle_filter(callbacks, SERIES, resample_below: 1), 0.05
  end

  def test_a_steady_volatility_is_a_normal_distribution
    model = StochasticVolatility.new(mean: Math.log(4), persistence: 0.5, deviation: 1e-9)
    filtered = Markov.particle_filter(model, [1, -3], particles: 8, covariances: false,
                                                      keep_particles: true, packed: true)
    assert_close log_normal(1, 4) + log_normal(-3, 4), filtered.log_likelihood, 1e-7
    assert_close [-Math.log(8)] * 8, filtered.log_weights.to_a, 1e-7
    assert_nil filtered.covariances
  end

  def test_zero_never_resamples
    counts = [nil, 0].map do |resample_below|
      Markov.particle_filter(callbacks, [5, -5], particles: 200, resample_below:).resamplings
    end
    assert_equal [1, 0], counts
  end

  def test_a_callback_runs_on_the_callers_thread_and_raises_as_itself
    error = KeyError.new('mine')
    thread = Thread.current
    model = callbacks(propagate: ->(_) { raise error if Thread.current == thread })
    assert_same error, assert_raises(KeyError) { Markov.particle_filter(model, SERIES) }
  end

  def test_bad_input
    assert_refused('weigh at step 0 has shape [1], but must have [5, 1]') do
      Markov.particle_filter(callbacks(weigh: ->(_) { [0] }), SERIES, particles: 5)
    end
    assert_refused('weigh must respond') { Markov.particle_filter(callbacks(weigh: 1), SERIES) }
    assert_refused('particles is 0') { Markov.particle_filter(callbacks, SERIES, particles: 0) }
    assert_refused('must be a LinearGaussian') { Markov.particle_filter(:volatility, SERIES) }
  end
end
