# frozen_string_literal: true

module Markov
  # The markov_observations of one call, with the sizes that its outputs need.
  class Observations
    attr_reader :struct, :rows, :sequences

    def initialize(call, values, symbol_names, lengths: nil, missing: nil)
      @struct = call.struct(Native::MarkovObservations,
                            **call.lengths(lengths),
                            missing_code: missing, has_missing_code: !missing.nil?)
      if values.is_a?(Data)
        point_to_data(call, values, symbol_names)
      else
        packed = Nested.pack(values, 'observations', symbol_names)
        call.array(packed, @struct[:values])
        @rows = packed.shape.fetch(0, 1)
        @sequences = lengths ? @struct[:sequences] : 1
      end
    end

    def add_covariates(call, covariates)
      @struct[:covariates] = call.array(Nested.pack(covariates, 'covariates')) if covariates
    end

    def add_known_states(call, labels: nil, allowed: nil)
      @struct[:labels] = call.array(Nested.pack(labels, 'labels')) if labels
      @struct[:allowed] = call.array(Nested.pack(allowed, 'allowed')) if allowed
    end

    private

    def point_to_data(call, data, symbol_names)
      check_names(data.symbol_names, symbol_names) if data.symbol_names
      @struct[:data] = call.use(data, Data)
      @rows = data.rows
      @sequences = data.sequences
    end

    # A Data holds numbers, which would mean something else under other names, or under none.
    def check_names(own, wanted)
      return if own == wanted&.map(&:to_s)

      other = wanted ? "model's are #{wanted}: give those to Data.new" : 'model has none'
      raise InvalidArgumentError, "the data's symbol names are #{own}, but the #{other}"
    end
  end
  private_constant :Observations
end
