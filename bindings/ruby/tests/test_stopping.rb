# frozen_string_literal: true

require_relative 'helper'

class StoppingTest < MarkovTest
  def test_stop_ends_a_fit_with_its_best_model_and_a_training_alike
    fit = endless_fit { :stop if _1.round == 2 }
    assert_equal [true, false], [fit.stopped?, fit.converged?]
    assert_equal levels.fit(NILE * 50, max_rounds: fit.rounds, tolerance: -1).model.parameters,
                 fit.model.parameters
    trained = Network.new('dense:2', inputs: 1).train([0, 1], [0, 1], progress: ->(_) { :stop })
    assert_predicate trained, :stopped?
  end

  def test_stop_ends_a_choice_of_states
    fit = Model.fit(NILE, states: 1..3) { :stop if _1.round.positive? }
    assert_equal [true, [3]], [fit.stopped?, fit.candidates.map(&:states)]
  end

  def test_stop_cancels_any_other_call
    [[levels, :score, NILE], [Chain.new(LOPSIDED), :classify], [Chain, :estimate, [0, 1, 0]],
     [Markov, :layer_norm, LOPSIDED]].each do |receiver, *call|
      assert_raises(CancelledError) { receiver.public_send(*call) { :stop } }
    end
  end
end
