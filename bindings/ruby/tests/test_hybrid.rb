# frozen_string_literal: true

require_relative 'helper'

class HybridTest < MarkovTest
  STATES = ([0] * 20) + ([1] * 20)
  ROWS = STATES.map.with_index { |state, step| (2 * state) - 1 + Math.sin(step).fdiv(2) }
  PARTLY = STATES.map.with_index { |state, step| state if step.even? }

  def fit(rows = ROWS, inputs: 1, **options, &block)
    Network.new('dense:2', inputs:).fit_hybrid(rows, epochs: 30, learning_rate: 0.1, **options,
                                               &block)
  end

  def hybrid(transitions: LOPSIDED, initial: [0.5, 0.5])
    Model.new(:network, layers: 'dense:2', transitions:, initial:, state_priors: [0.2, 0.8],
                        weights_0: [[0, 1]], biases_0: [0, 0])
  end

  def test_a_score_is_a_scaled_likelihood
    model = hybrid
    assert_equal [:network, 'dense:2'], [model.family, model.layers]
    assert_close [0.25, 0.75], model.network.predict([Math.log(3)]).outputs
    assert_close Math.log((0.5 * 0.25 / 0.2) + (0.5 * 0.75 / 0.8)),
                 model.score([Math.log(3)]).log_likelihood
  end

  def test_a_sample_has_states_alone
    alternating = hybrid(transitions: [[0, 1], [1, 0]], initial: [0, 1])
    assert_equal({ values: nil, states: [1, 0, 1] }, alternating.sample(3).to_h)
    packed = alternating.sample(lengths: [1, 2], packed: true)
    assert_equal [nil, [1, 1, 0]], [packed.values, packed.states.to_a]
  end

  def test_other_families_have_no_network
    assert_nil levels.layers
    assert_refused('gaussian', Markov::Error) { levels.network }
  end

  def test_a_fit_recovers_the_states_between_the_labels
    model = fit(inputs: 4, labels: PARTLY, before: 2, after: 1).model
    assert_equal [[2, 1], 4], [model[:window], model.network.inputs]
    assert_equal STATES, Model.from_json(model.to_json).viterbi(ROWS).path
  end

  def test_labels_may_come_with_the_data
    assert_equal fit(labels: STATES).model.parameters,
                 fit(Markov::Data.new(ROWS, labels: STATES)).model.parameters
    assert_refused('labels') { fit }
  end

  def test_given_transitions_are_held
    model = fit(labels: PARTLY, transitions: LOPSIDED, initial: [0.4, 0.6]).model
    assert_close [LOPSIDED, 0.4, 0.6], [model[:transitions], model[:initial]]
  end

  def test_zero_rounds_are_none
    assert_equal([30, 60, 120], [0, 1, nil].map { fit(labels: PARTLY, rounds: _1).batches })
  end

  def test_the_block_may_stop_or_cancel_it
    stopped = fit(labels: PARTLY) { :stop if _1.batch == 34 }
    assert_equal [35, true], [stopped.batches, stopped.stopped?]
    assert_equal(1, fit(labels: PARTLY) { break _1.batch if _1.batch == 1 })
  end
end
