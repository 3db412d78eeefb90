# frozen_string_literal: true

require_relative 'helper'

class OptionsTest < MarkovTest
  def test_a_count_of_zero_is_not_the_default
    assert_refused('max_rounds is 0') { levels.fit(NILE, max_rounds: 0) }
    assert_refused('starts is 0') { Model.fit(NILE, states: 2, starts: 0) }
    assert_refused('max_steps is 0') { Chain.new(LOPSIDED).converge(max_steps: 0) }
    assert_refused('threads is 0') { Engine.new(threads: 0) }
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
