# frozen_string_literal: true

require_relative 'helper'

class SparseTest < MarkovTest
  ROWS = [{ 1 => 0.75, 0 => 0.25 }, { 2 => 1.0 }, { 0 => 0.5, 1 => 0.125, 2 => 0.375 }].freeze
  DENSE = [[0.25, 0.75, 0], [0, 0, 1], [0.5, 0.125, 0.375]].freeze
  COUNTS = [1, 4, 9, 0, 5, 8, 12, 2].freeze

  def poisson(transitions, **more) = Model.new(:poisson, transitions:, rates: [1, 4, 9], **more)

  def test_hashes_go_in_and_come_out
    model = Model.from_json(poisson(ROWS).to_json)
    assert_predicate model, :sparse?
    assert_equal ROWS, model[:transitions]
    assert_equal ROWS, Model.new(:poisson, **model.parameters)[:transitions]
    assert_close poisson(DENSE).smooth(COUNTS).probabilities, model.smooth(COUNTS).probabilities
  end

  def test_with_changes_the_storage
    assert_equal ROWS, poisson(DENSE).with(transitions: ROWS).with(rates: [1, 2, 3])[:transitions]
    refute_predicate poisson(ROWS).with(transitions: DENSE), :sparse?
  end

  def test_a_fit_keeps_its_zeros
    rows = poisson(ROWS).fit(COUNTS, max_rounds: 2).model[:transitions]
    assert_equal [[0, 1], [2], [0, 1, 2]], rows.map(&:keys)
    assert_close poisson(DENSE).fit(COUNTS, max_rounds: 2).model[:transitions][2], rows[2].values
  end

  def test_bad_rows_are_refused
    assert_refused('transitions[1]') { poisson([ROWS[0], [0, 0, 1], ROWS[2]]) }
    assert_refused('row 1 is empty') { poisson([ROWS[0], {}, ROWS[2]]) }
    assert_refused('is 3') { poisson([ROWS[0], { 3 => 1 }, ROWS[2]]) }
    assert_refused('transition_starts is given') { poisson(ROWS, transition_starts: [0, 1, 2, 3]) }
  end
end
