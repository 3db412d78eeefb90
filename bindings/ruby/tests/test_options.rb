# frozen_string_literal: true

require_relative 'helper'

class OptionsTest < MarkovTest
  def test_a_count_of_zero_is_not_the_default
    assert_refused('max_rounds is 0') { levels.fit(NILE, max_rounds: 0) }
    assert_refused('starts is 0') { Model.fit(NILE, states: 2, starts: 0) }
    assert_refused('max_steps is 0') { Chain.new(LOPSIDED).converge(max_steps: 0) }
    assert_refused('threads is 0') { Engine.new(threads: 0) }
    assert_refused('states is 0') { levels.fit(NILE, states: 0) }
    assert_refused('damping is 0') { Markov.pagerank([[0, 1]], damping: 0) }
  end

  def test_nil_leaves_a_flag_on
    assert_equal levels.forecast(NILE).means, levels.forecast(NILE, means: nil).means
    assert_nil levels.forecast(NILE, means: false).means
    assert_equal [[1.0]], Chain.new([[1]]).absorption(probabilities: nil).probabilities
  end

  def test_the_missing_code_may_be_a_float
    assert_close levels.score([900, nil]).log_likelihood,
                 levels.score([900, -999.9], missing: -999.9).log_likelihood
  end

  def assert_unknown(keyword, receiver, name, *arguments)
    assert_refused("unknown keyword: :#{keyword}", ArgumentError) do
      receiver.public_send(name, *arguments, keyword => nil)
    end
  end

  def test_a_chain_takes_no_keyword_that_its_source_has_no_use_for
    %i[normalise borrow].each do |keyword|
      assert_unknown keyword, Chain, :from_edges, [[0, 0]]
      assert_unknown keyword, Markov, :pagerank, [[0, 0]]
    end
    assert_unknown :borrow, Chain, :from_rows, [0, 1], [0], [1]
  end

  def test_a_call_takes_no_keyword_that_is_only_for_its_siblings
    %i[score transition_counts emission_gradient].each do |name|
      assert_unknown :allow_impossible, coins, name, [0]
    end
    assert_unknown :start, coins, :fit, [0]
    assert_unknown :lengths, Stream.new(coins), :concat, [0]
    network = Network.new('dense:2', inputs: 1)
    assert_unknown :missing, network, :predict, [0]
    %i[loss input_gradient train].each { assert_unknown :missing, network, _1, [0], [0] }
    assert_unknown :training, Markov, :layer_norm, [[1, 2]]
    assert_unknown :training, Markov, :layer_norm_backward, [[1, 2]], [[1, 2]]
  end

  def test_a_fit_keeps_the_family_of_its_start_and_otherwise_follows_the_symbols
    rows = [[1.0, 'a'], [2.5, 'b'], [2.0, 'a']]
    mixed = Model.fit(rows, states: 1, family: 'gaussian,categorical', symbol_names: %w[a b]).model
    assert_equal mixed.family, mixed.fit(rows).model.family
    assert_equal :categorical, Model.fit([0, 1], states: 1, symbols: 3).model.family
  end

  def test_visits_start_from_each_state_by_default
    assert_equal [2, 0], Chain.new([[0.5, 0.5], [0, 1]]).visits.visits.map(&:first)
  end

  def test_a_tolerance_of_zero_is_not_the_default
    [0, 0.0].each do |tolerance|
      assert_operator levels.fit(NILE, tolerance:).rounds, :>, levels.fit(NILE).rounds
    end
  end

  def test_a_fit_runs_where_its_start_or_its_data_is
    engine = Engine.new(device: :reference)
    data = Markov::Data.new([1, 2, 4], engine:)
    assert_equal 'reference', Model.fit(data, states: 1).report.backend.to_s
    assert_same engine, Model.fit(NILE, start: levels(engine:)).model.engine
    assert_same Engine.default, levels.fit(data, max_rounds: 1).model.engine
  end
end
