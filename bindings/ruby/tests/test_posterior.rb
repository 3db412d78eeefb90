# frozen_string_literal: true

require_relative 'helper'

class PosteriorTest < MarkovTest
  # Under `coins`, the joint probability of heads, tails with the paths 00, 01, 10 and 11.
  JOINTS = [0.0875, 0.0075, 0.045, 0.036].freeze
  SHARES = JOINTS.map { _1 / JOINTS.sum }.freeze

  def test_best_paths_stop_where_they_run_out
    best = coins.best_paths([0, 1], count: 9)
    assert_equal [[0, 0], [1, 0], [1, 1], [0, 1]], best.paths
    assert_close JOINTS.sort.reverse.map { Math.log(_1) }, best.log_probabilities
    assert_refused('count is 0') { coins.best_paths([0], count: 0) }
  end

  def test_sampled_paths_follow_the_posterior
    paths = coins.sample_paths([0, 1], count: 10_000, seed: (1 << 64) - 1).paths
    assert_close SHARES, paths.tally.sort.map { _1.last / 1e4 }, 0.025
  end

  def test_transition_counts
    assert_close SHARES, coins.transition_counts([0, 1]).counts
  end

  def test_an_impossible_sequence_has_no_gradient
    model = Model.new(:likelihood, transitions: [[1, 0], [0, 1]])
    result = model.emission_gradient([[1, 3], [1, 0], [0, 1]], lengths: [1, 2])
    assert_close [0.25, 0.75, 0, 0, 0, 0], result.gradient
    assert_equal [-1, 1], result.impossible_steps
  end

  def test_standard_errors_by_name
    model = Model.new(:poisson, transitions: [[1]], rates: [[3, 0]])
    result = model.standard_errors([[2, 0], [4, 0], [3, 0]])
    assert_in_delta 1, result.errors[:rates][0][0], 1e-3
    assert_equal({ initial: [:fixed], transitions: [[:fixed]], rates: [%i[regular boundary]] },
                 result.kinds)
  end

  def test_a_range_of_states_is_chosen_from
    fit = Model.fit(NILE, states: 1...4, starts: 10)
    assert_equal [2, [1, 2, 3]], [fit.model.states, fit.candidates.map(&:states)]
    assert_equal fit.candidates.map(&:bic).min, fit.bic
    assert_equal [10, 0], fit.candidates[1].to_h.values_at(:starts, :collapsed_starts)
    assert_refused('from 3 to 2') { Model.fit(NILE, states: 3..2) }
  end
end
