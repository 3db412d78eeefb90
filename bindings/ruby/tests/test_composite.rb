# frozen_string_literal: true

require_relative 'helper'

class CompositeTest < MarkovTest
  def test_a_mixture_finds_far_clusters
    values = [20, 0, 10].flat_map { |centre| [centre - 1, centre + 1] * 10 }
    model = Model.fit(values, states: 1, family: :gaussian_mixture, components: 3).model

    assert_equal 3, model.components
    assert_close [0, 10, 20], model[:means]
  end

  def test_a_multinomial_draws_its_trials
    model = Model.new(:multinomial, transitions: [[1]], probabilities: [[0.25, 0.75]])

    assert_equal [7, 7], model.sample(2, trials: 7).values.map(&:sum)
    assert_equal [0, 500], model.sample(2, trials: [0, 500]).values.map(&:sum)
    assert_close Math.log(2 * 0.25 * 0.75), model.score([[1, 1]]).log_likelihood
  end

  def test_a_regression_draws_along_its_line_and_finds_it_again
    truth = Model.new(:regression, transitions: [[1]], intercepts: [1], coefficients: [2],
                                   lag_coefficients: [0.5], variances: [1e-10])
    rows = truth.sample(6, regressors: [1, 0, 2, 0, 0, 1], seed: 1).values
    model = Model.fit(rows, states: 1, family: :regression, lags: 1).model

    assert_close [[3, 1], [2.5, 0], [6.25, 2]], rows.first(3), 1e-3
    assert_close [1, 2, 0.5], [model.lags, model[:coefficients], model[:lag_coefficients]], 1e-3
  end
end
