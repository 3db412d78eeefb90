# frozen_string_literal: true

require_relative 'helper'

class VaryingTest < MarkovTest
  def swap_or_stay
    Model.new(:likelihood, initial: [1, 0], transitions: [[[0, 1], [1, 0]], [[1, 0], [0, 1]]],
                           covariate_names: ['phase'])
  end

  def test_a_covariate_chooses_the_matrix_into_its_row
    model = Model.from_json(swap_or_stay.to_json)
    assert_equal [1, 2, ['phase']],
                 [model.covariates, model.transition_matrices, model.covariate_names]
    data = Markov::Data.new([[1, 1]] * 3, covariates: [nil, 0, 1])
    assert_equal 1, data.covariates
    assert_equal [0, 1, 1], model.viterbi(data).path
    assert_equal [0, 1, 1], model.sample(3, covariates: [nil, 0, 1]).states
  end

  # From state 0, one move in four is made at x = 0 and one in two at x = 1.
  def test_a_logit_of_visible_states_is_a_logistic_regression
    pairs = [[0, 0], [0, 0], [0, 0], [0, 1], [1, 0], [1, 1]]
    data = Markov::Data.new(pairs.flat_map { |_, to| [[1, 0], [1 - to, to]] },
                            lengths: [2] * 6, covariates: pairs.flat_map { |x, _| [nil, x] })
    model = Model.fit(data, family: :likelihood, tolerance: 1e-14).model
    assert_close Math.log(3), model[:transition_slopes][0][0][1], 1e-5
  end
end
