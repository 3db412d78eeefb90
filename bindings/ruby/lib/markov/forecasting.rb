# frozen_string_literal: true

module Markov
  # The markov_forecast_outputs of one call. `batch` is empty, or holds the number of sequences.
  class Forecasting
    attr_reader :struct

    def initialize(call, model, batch, horizon:, means:, levels:)
      Call.integer(horizon, 'horizon')
      raise InvalidArgumentError, "horizon is #{horizon}, but must be at least 1" if horizon < 1

      levels &&= Nested.pack(levels, 'levels')
      @tables = extents(model, means, levels).transform_values do |inner|
        inner && Packing.output(:float64, [*batch, horizon, *inner])
      end
      arrays = { **@tables, levels: }.transform_values { call.array(_1) }
      @struct = call.struct(Native::MarkovForecastOutputs, **arrays)
    end

    def results = @tables.transform_values { _1&.to_a }

    private

    def extents(model, means, levels)
      { probabilities: [model.states], means: ([model.columns] if Call.wanted?(means)),
        quantiles: levels && [model.columns, levels.shape.inject(1, :*)] }
    end
  end
  private_constant :Forecasting
end
