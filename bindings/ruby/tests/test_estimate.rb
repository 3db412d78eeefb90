# frozen_string_literal: true

require_relative 'helper'

class EstimateTest < MarkovTest
  SEQUENCES = [%w[a a b a], [:b, nil, :a, :b, :c]].freeze

  def test_counts_skip_gaps_and_the_ends_of_sequences
    estimate = Chain.estimate(SEQUENCES)
    chain = estimate.chain
    assert_equal [[1, 2, 0], [1, 0, 1], [0, 0, 0]], chain.counts
    assert_equal [[3, 2, 0], true], [chain.departures, chain.estimated?]
    assert_close [[1 / 3r, 2 / 3r, 0], [0.5, 0, 0.5], [0, 0, 1]], chain.matrix
    assert_equal [5, ['c']], [estimate.transitions, estimate.never_left]
    assert_in_delta Math.log(1 / 27r), estimate.log_likelihood, 1e-12
  end

  def test_other_forms_of_sequences
    counts = [[1, 2, 0], [1, 0, 1], [0, 0, 0]]
    data = Markov::Data.new(SEQUENCES.flatten, lengths: [4, 5])
    assert_equal %w[a b c], Chain.estimate(data).chain.state_names
    assert_equal counts, Chain.estimate(data).chain.counts
    numbers = [0, 0, 1, 0, 1, 9, 0, 1, 2]
    assert_equal counts, Chain.estimate(numbers, lengths: [4, 5], missing: 9).chain.counts
    assert_equal({ 'a' => 1, 'c' => 1 }, Chain.estimate(SEQUENCES, sparse: true).chain.counts[1])
  end

  def test_options
    assert_close [[0.25, 0.75], [2 / 3r, 1 / 3r]],
                 Chain.estimate([0, 1, 0, 1], pseudo_count: 1).chain.matrix
    assert_close [0.5, 0.5], Chain.estimate([0, 1], pseudo_counts: [[1, 0], [1, 1]]).chain.matrix[0]
    assert_equal [[1, 0], [0, 1]], Chain.estimate([0, 1, 0, 1], lag: 2).chain.counts
    assert_equal [2], Chain.estimate([0, 1, 0], states: 3).never_left
  end

  def test_intervals_widen_with_confidence
    wide, narrow = [0.99, 0.5].map { Chain.estimate(SEQUENCES, confidence: _1).chain }
    ends = [wide.lower, narrow.lower, wide.matrix, narrow.upper, wide.upper].map { _1[1][0] }
    assert_equal ends.sort.uniq, ends
  end

  def test_paths_hold_names
    cycle = Chain.from_edges([%w[a b], %w[b c], %w[c a]])
    assert_equal %w[b c a b], cycle.simulate(4, start: :b)
    assert_equal [%w[c a], %w[a b]], cycle.simulate(2, first_states: [:c, 0])
    assert_equal [[2, 0]] * 3, cycle.simulate(2, paths: 3, start: { c: 5 }, packed: true).to_a
  end

  def test_a_seed_repeats_the_paths
    chain = Chain.new(LOPSIDED)
    paths = chain.simulate(100, paths: 200, seed: 1)
    assert_equal paths.first, chain.simulate(100, seed: 1)
    refute_equal paths.first, chain.simulate(100, seed: 2)
    assert_close LOPSIDED, Chain.estimate(paths).chain.matrix, 0.025
  end

  def test_bad_input_is_refused
    assert_refused('observations[1] is "b"') { Chain.estimate(%w[a b], state_names: %w[a]) }
    assert_refused('sequences[1] is 0') { Chain.estimate([[0, 1], 0]) }
    assert_refused('lag is 0') { Chain.estimate([0, 1], lag: 0) }
    assert_refused('confidence is 95') { Chain.estimate([0, 1], confidence: 95) }
    assert_refused('counts') { Chain.new(LOPSIDED).counts }
    assert_refused('length is -1') { Chain.new(LOPSIDED).simulate(-1) }
  end
end
