# frozen_string_literal: true

require_relative 'helper'

class DistributionsTest < MarkovTest
  def test_an_exponential_has_its_closed_forms
    waits = Markov::Distribution.new(:exponential, rates: 2)
    assert_equal [Math.log(2) - 2, -Float::INFINITY], waits.log_density([1, -1])
    assert_in_epsilon 2 * Math.exp(-2), waits.density(1), 1e-14
    assert_in_epsilon 1 - Math.exp(-2), waits.cdf(1), 1e-14
    assert_in_epsilon Math.exp(-600), waits.survival(300), 1e-14
  end

  def test_parameters_and_values_broadcast
    flat = Markov::Distribution.new(:uniform, lows: 0, highs: [[4], [8]])
    assert_equal [[0.25, 0.5], [0.125, 0.25]], flat.cdf([1, 2])
    error = assert_raises(Markov::InvalidArgumentError) { flat.cdf([[1], [2], [3]]) }
    assert_includes error.message, 'does not broadcast'
  end

  def test_draws_repeat_with_their_seed
    counts = Markov::Distribution.new(:poisson, rates: [0, 50])
    draws = counts.sample(3, 2, seed: 4)
    assert_equal [0, 0, 0], draws.map(&:first)
    assert_kind_of Integer, draws[0][1]
    assert_equal draws.first, counts.sample(seed: 4)
  end

  def test_columns_may_have_their_own_families
    parameters = { transitions: [[1]], rates_0: [2], probabilities_1: [[0, 1]] }
    model = Model.new('exponential,categorical', symbol_names: %w[no yes], **parameters)
    assert_in_delta Math.log(2) - 2, model.score([[1, 'yes']]).log_likelihood, 1e-14
    assert_equal %w[yes yes], model.sample(2).values.map(&:last)
  end
end
