# frozen_string_literal: true

require 'json'
require 'libmarkov'
require 'minitest/autorun'
require 'timeout'
require 'tmpdir'
require_relative 'nile'

class MarkovTest < Minitest::Test
  include Markov

  LOPSIDED = [[0.7, 0.3], [0.2, 0.8]].freeze

  def coins(**options)
    Model.new(:categorical, transitions: LOPSIDED, probabilities: [[0.5, 0.5], [0.9, 0.1]],
                            **options)
  end

  def levels(**options)
    Model.new(:gaussian, transitions: LOPSIDED, means: [850, 1100], covariances: [1.5e4, 1.8e4],
                         **options)
  end

  # A fit that only cancellation ends.
  def endless_fit(model = levels, &)
    model.fit(NILE * 50, max_rounds: 10**12, tolerance: -1, &)
  end

  def assert_close(expected, actual, delta = 1e-9, message = nil)
    expected = [expected].flatten
    actual = [actual].flatten
    assert_equal expected.size, actual.size, message
    expected.zip(actual) do |want, got|
      want.finite? ? assert_in_delta(want, got, delta, message) : assert_equal(want, got, message)
    end
  end

  def assert_exits(pid)
    assert_predicate Timeout.timeout(60) { Process.wait2(pid).last }, :success?
  rescue Timeout::Error
    Process.kill('KILL', pid)
    flunk 'the child hangs'
  end

  def assert_refused(fragment, error = InvalidArgumentError, &)
    assert_includes assert_raises(error, &).message, fragment
  end
end
