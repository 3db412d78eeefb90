# frozen_string_literal: true

module Markov
  # Observations that are converted and checked once, and stay on the device between calls.
  class Data
    include Resource

    attr_reader :rows, :columns, :sequences, :covariates, :symbol_names, :engine

    # If the values are names, `symbol_names` gives their order; the default is sorted.
    # `covariates` has a row for each step, for a model whose transitions vary in time.
    # `known` takes `labels:`, each row's state or nil, and `allowed:`, rows x states of 0 and 1.
    def initialize(values, lengths: nil, missing: nil, symbol_names: nil, covariates: nil,
                   engine: Engine.default, **known)
      @symbol_names = (symbol_names || Nested.names_in(values))&.map { -_1.to_s }.freeze
      @engine = engine
      @handle = Handle.new(:markov_data_destroy)
      Call.open do |call|
        input = Observations.new(call, values, @symbol_names, lengths:, missing:)
        input.add_covariates(call, covariates)
        input.add_known_states(call, **known)
        call.invoke(:markov_data_create, call.use(engine, Engine), input.struct, @handle.slot)
        describe(call)
      end
    end

    def inspect = "#<#{self.class} rows=#{rows} columns=#{columns} sequences=#{sequences}>"

    private

    def describe(call)
      info = call.struct(Native::MarkovDataInfo)
      call.invoke(:markov_data_describe, call.use(self, Data), info)
      @rows = info[:rows]
      @columns = info[:columns]
      @sequences = info[:sequences]
      @covariates = info[:covariates]
    end
  end
end
