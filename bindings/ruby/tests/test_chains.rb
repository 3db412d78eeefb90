# frozen_string_literal: true

require_relative 'helper'

# Making chains, and naming their states.
class ChainsTest < MarkovTest
  NAMES = %w[wet dry].freeze

  def test_every_source_gives_the_same_chain
    chains = [
      Chain.new(LOPSIDED, state_names: NAMES),
      Chain.new({ wet: { dry: 0.3, wet: 0.7 }, 'dry' => { wet: 0.2, dry: 0.8 } }),
      Chain.new([{ 0 => 0.7, dry: 0.3 }, { 0 => 0.2, 1 => 0.8 }], state_names: NAMES),
      Chain.from_rows([0, 2, 4], [1, 0, 0, 1], [0.3, 0.7, 0.2, 0.8], state_names: NAMES),
      Chain.from_edges([[:wet, :wet, 7], [:wet, :dry, 3], %i[dry wet], [:dry, :dry, 4]],
                       state_names: NAMES),
      Chain.from_edges(Packed.new([0, 0, 1, 1].pack('l*'), type: :int32), [0, 1, 0, 1],
                       [7, 3, 1, 4].pack('d*'), state_names: NAMES)
    ]
    chains.each { assert_close LOPSIDED, _1.matrix }
    assert_equal [NAMES], chains.map(&:state_names).uniq
    assert_equal [false] + ([true] * 5), chains.map(&:sparse?)
  end

  def test_sparse_transitions_come_back_as_hashes
    chain = Chain.from_edges([%w[b é], %w[b a], %w[a b], %w[é b]])
    assert_equal [{ 'b' => 1 }, { 'a' => 0.5, 'é' => 0.5 }, { 'b' => 1 }], chain.transitions
    assert_equal [%w[a b é], 4, 2], [chain.state_names, chain.entries, chain.find(:é)]
    assert_equal chain.matrix, Chain.new(chain.by_name(chain.transitions)).matrix
  end

  def test_a_start_is_a_state_or_weights
    chain = Chain.new(LOPSIDED, state_names: NAMES)
    [1, 'dry', :dry, { dry: 1 }, { 1 => 0.5, 'dry' => 0.5 }, [0, 1]].each do |start|
      assert_close [0.2, 0.8], chain.step(start).distribution
    end
    assert_in_delta 1.2, chain.by_name(chain.converge({ wet: 2 }).distribution)['dry'], 1e-12
  end

  def test_mended_rows_are_reported
    chain = Chain.new([[0.5, 0.25], [0, 1]], normalise: true)
    assert_equal [1, 0.25], [chain.normalised_rows, chain.largest_miss]
  end

  def test_rules_for_dangling_states
    { restart: [1, 0], uniform: [0.75, 0.25], stay: [0.5, 0.5] }.each do |dangling, row|
      chain = Chain.from_edges([[0, 1]], damping: 0.5, restart: 0, dangling:)
      assert_close [[0.5, 0.5], row], chain.matrix
      assert_equal [0.5, 1], [chain.damping, chain.dangling_states]
    end
  end

  # With one link from a to b, a has 1 / (2 + d), or 1 / (1 + d) if every restart goes to it.
  def test_pagerank
    named = Markov.pagerank([%w[a b]], dangling: nil)
    assert_equal %w[a b], named.state_names
    assert_close [1 / 2.85, 1.85 / 2.85], named.distribution
    assert_in_delta 1 / 2.85, named.by_name['a'], 1e-9
    ranks = Markov.pagerank([0], [1], damping: 0.5, restart: { 0 => 3 })
    assert_predicate ranks, :converged?
    assert_close [2 / 3r, 1 / 3r], ranks.distribution
    assert_in_delta 1 / 3r, ranks.by_name[1], 1e-9
  end

  def test_bad_sources_are_refused
    assert_refused('edges[1] is [1]') { Chain.from_edges([[0, 1], [1]]) }
    assert_refused('the edges mix names with 1') { Chain.from_edges([['a', 1]]) }
    assert_refused('targets[0] is :fog') { Chain.from_edges([%i[wet fog]], state_names: NAMES) }
    assert_refused('"b"') { Chain.new({ a: { b: 1 } }) }
    assert_refused('two rows for "a"') { Chain.new({ a: { a: 1 }, 'a' => { a: 1 } }) }
    assert_refused('transitions[1] is [0, 1]') { Chain.new([{ 0 => 1 }, [0, 1]]) }
    assert_refused('damping is 0') { Markov.pagerank([[0, 1]], damping: 0) }
    assert_refused('dangling is :drop') { Chain.new(LOPSIDED, dangling: :drop) }
    assert_raises(ArgumentError) { Chain.new(LOPSIDED, dampening: 0.5) }
  end

  def test_bad_states_are_refused
    chain = Chain.new(LOPSIDED, state_names: NAMES)
    assert_refused('start has :fog, which is no state') { chain.step(:fog) }
    assert_refused('start has -1') { chain.step({ -1 => 1 }) }
    assert_refused('start[:wet] is nil') { chain.step({ wet: nil }) }
    assert_refused('fog') { chain.find('fog') }
    assert_refused('3 values for 2 states') { chain.by_name([1, 2, 3]) }
    assert_refused('the states have no names') { Chain.new(LOPSIDED, restart: :wet) }
  end
end
