# frozen_string_literal: true

require_relative 'helper'

class AnalysisTest < MarkovTest
  NEVER = Float::INFINITY
  CYCLE = [[0, 1, 0], [0, 0, 1], [1, 0, 0]].freeze

  # From Kemeny and Snell's Finite Markov Chains.
  def oz
    Chain.new([[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]],
              state_names: %w[rain nice snow])
  end

  # A fair gambler's ruin: from i, it wins with probability i / 4, and lasts i (4 - i) steps.
  def ruin
    bets = (1..3).flat_map { [[_1, _1 - 1], [_1, _1 + 1]] }
    Chain.from_edges(bets, dangling: :stay, state_names: %w[broke one two three rich])
  end

  def test_classify
    structure = ruin.classify
    assert_equal [%w[broke], %w[rich], %w[one two three]], structure.classes
    assert_equal [%w[broke], %w[rich]], structure.closed_classes
    assert_equal %w[one two three], structure.transient_states
    assert_equal [%w[broke rich]] * 2, [structure.absorbing_states, structure.recurrent_states]
    assert_equal [[0, 2, 2, 2, 1], [1, 2, 2, 2, 1]], [structure.class_of, structure.periods]
    assert_equal %i[absorbing transient], structure.kinds.first(2)
    assert_equal [false, false], [structure.periodic?, structure.irreducible?]
    assert(Chain.new(CYCLE).classify.then { _1.periodic? && _1.irreducible? })
  end

  def test_stationary
    assert_close [0.4, 0.2, 0.4], oz.stationary.distribution
    both = ruin.stationary
    assert_equal [[1, 0, 0, 0, 0], [0, 0, 0, 0, 1]], both.distributions
    assert_refused('from 0 to 1') { both.distribution }
  end

  def test_absorption
    ends = ruin.absorption
    assert_equal [[%w[broke], %w[rich]], true], [ends.closed_classes, ends.converged?]
    assert_close (0..4).map { [1 - (_1 / 4r), _1 / 4r] }, ends.probabilities
    assert_close [0, 3, 4, 3, 0], ends.times
    assert_nil ruin.absorption(probabilities: false).probabilities
  end

  def test_hitting
    assert_close [0, 0, 1 / 3r, 2 / 3r, 1], ruin.hitting(:rich, avoided: 'one').probabilities
    assert_close [NEVER, NEVER, NEVER, NEVER, 0], ruin.hitting(4).times
    assert_close [0, 3, 4, 3, 0], ruin.hitting([0, :rich]).times
  end

  def test_visits
    assert_close [NEVER, 1.5, 1, 0.5, NEVER], ruin.visits(:one).visits
    assert_close [1, 2, 1], ruin.visits([[0, 1, 0, 0, 0], [0, 0, 1, 0, 0]]).visits[1][1..3]
  end

  def test_passage_times
    assert_close [[0, 4, 10 / 3r], [8 / 3r, 0, 8 / 3r], [10 / 3r, 4, 0]], oz.passage_times
  end

  def test_eigenvalues
    spectrum = Chain.new(LOPSIDED).eigenvalues
    assert_close [[1, 0], [0.5, 0]], spectrum.values.map(&:rect)
    assert_close [0.5, 2], [spectrum.gap, spectrum.relaxation_time]
    assert_close Complex.polar(1, 2 * Math::PI / 3).rect,
                 Chain.new(CYCLE).eigenvalues(2).values.last.rect
  end

  def test_reversibility
    assert_predicate oz.reversibility, :reversible?
    assert_nil Chain.new([[1]]).reversibility.source
    balance = Chain.new(CYCLE, state_names: %w[a b c]).reversibility
    assert_equal [false, 1], [balance.reversible?, balance.imbalance]
    assert_includes %w[ab bc ca], balance.source + balance.target
  end

  # After t steps, the distance is 0.6 / 2**t.
  def test_mixing_time
    assert_same 2, Chain.new(LOPSIDED).mixing_time.steps
    assert_same 6, Chain.new(LOPSIDED).mixing_time(0.01).steps
    assert_equal NEVER, Chain.new(CYCLE).mixing_time.steps
  end

  def test_a_block_can_stop_every_long_call
    { stationary: [], reversibility: [], absorption: [], hitting: [0], visits: [1], simulate: [5],
      passage_times: [], eigenvalues: [], mixing_time: [] }.each do |name, arguments|
      assert_throws(:enough, name) { oz.public_send(name, *arguments) { throw :enough } }
    end
  end

  def test_bad_arguments_are_refused
    assert_refused('targets[1] is :fog') { oz.hitting(%i[rain fog]) }
    assert_refused('avoided[0] is 3') { oz.hitting(0, avoided: 3) }
    [-1, 0, 10**12].each { |count| assert_refused("count is #{count}") { oz.eigenvalues(count) } }
    assert_refused('threshold is 0') { oz.mixing_time(0) }
    assert_refused('tolerance is "low"') { oz.reversibility(tolerance: 'low') }
    assert_raises(ClosedError) { oz.tap(&:close).classify }
  end
end
