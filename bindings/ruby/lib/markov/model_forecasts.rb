# frozen_string_literal: true

module Markov
  # A Model's forecasts and pseudo-residuals.
  module ModelForecasts
    # Forecasts from the end of each sequence, with each column's quantiles at `levels`.
    def forecast(observations, horizon: 1, means: true, levels: nil, **input, &progress)
      wanted = { horizon:, means:, levels: }
      infer(observations, input, progress) { _1.forecast(input[:lengths], **wanted) }
    end

    # Each value's pseudo-residual, given all other rows (:ordinary) or those before (:forecast).
    def residuals(observations, kind: :ordinary, packed: false, **input, &progress)
      infer(observations, input, progress) { _1.residuals(kind, packed) }
    end
  end
  private_constant :ModelForecasts
end
