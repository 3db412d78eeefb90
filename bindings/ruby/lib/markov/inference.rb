# frozen_string_literal: true

module Markov
  # One run of score, filter, smooth, viterbi, forecast or residuals.
  class Inference
    def initialize(call, model, observations, allow_impossible: false, **input)
      @call = call
      @model = model
      @input = Observations.new(call, observations, model.symbol_names, **input)
      @total = FFI::MemoryPointer.new(:double)
      @scores = FFI::MemoryPointer.new(:double, @input.sequences)
      @steps = FFI::MemoryPointer.new(:int64, @input.sequences) if allow_impossible
      @report = call.struct(Native::MarkovReport)
    end

    def score
      function = @call.executor ? :markov_executor_score : :markov_score
      Score.new(**run(function), log_likelihood: total)
    end

    def posterior(function, packed)
      table = Packing.output(:float64, [@input.rows, @model.states])
      Posterior.new(**run(function, @call.array(table)),
                    log_likelihood: total, probabilities: packed ? table : table.to_a)
    end

    def viterbi(packed)
      path = Packing.output(:int32, [@input.rows])
      Decoding.new(**run(:markov_viterbi, @call.array(path)),
                   log_probability: total, path: packed ? path : path.to_a)
    end

    def forecast(has_lengths, horizon:, **wanted)
      batch = has_lengths || @input.sequences != 1 ? [@input.sequences] : []
      outputs = Forecasting.new(@call, @model, batch, horizon:, **wanted)
      ModelForecast.new(**run(:markov_forecast, outputs.struct, settings: [horizon]),
                   log_likelihood: total, **outputs.results)
    end

    def residuals(kind, packed)
      table = Packing.output(:float64, [@input.rows, @model.columns])
      settings = [Enum::RESIDUAL.code(kind || :ordinary)]
      Residuals.new(**run(:markov_residuals, @call.array(table), settings:),
                    log_likelihood: total, values: packed ? table : table.to_a)
    end

    private

    def total = @total.read_double

    # Returns the members that all the results have.
    def run(function, *output, settings: [])
      sequences = @input.sequences
      each = @call.struct(Native::MarkovSequenceResults,
                          sequences:, scores: @scores, impossible_steps: @steps)
      @call.run(function, *[@call.executor].compact, @call.use(@model, Model), @input.struct,
                *settings, @call.options, *output, @total, each, @report)
      { scores: @scores.get_array_of_double(0, sequences),
        report: Record.report(@report),
        impossible_steps: @steps&.get_array_of_int64(0, sequences) || ([-1] * sequences) }
    end
  end
  private_constant :Inference
end
