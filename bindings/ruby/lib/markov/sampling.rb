# frozen_string_literal: true

module Markov
  # One run of markov_sample.
  class Sampling
    ELEMENTS = { categorical: :int32, poisson: :int64, bernoulli: :int32, negative_binomial: :int64,
                 multinomial: :int64, likelihood: nil, log_likelihood: nil, network: nil }.freeze

    # The seed of any draws. The default is 0.
    def self.seed(seed)
      return 0 if seed.nil?
      raise InvalidArgumentError, "seed cannot be #{seed}" if Call.integer(seed, 'seed').negative?

      seed
    end

    def initialize(call, model, rows, lengths:, seed:)
      @call = call
      @model = model
      @options = call.options(Native::MarkovSampleOptions, seed:, **call.lengths(lengths))
      rows = Call.integer(rows || (Array(lengths).sum if lengths), 'rows')
      raise InvalidArgumentError, "rows is #{rows}, but must not be negative" if rows.negative?

      type = ELEMENTS.fetch(model.family, :float64)
      @values = type && Packing.output(type, model.columns == 1 ? [rows] : [rows, model.columns])
      @states = Packing.output(:int32, [rows])
    end

    # Takes what the draws are conditional on.
    def given(covariates: nil, trials: nil, regressors: nil)
      { covariates:, trials:, regressors: }.compact.each do |name, values|
        @options[name] = @call.array(Nested.pack(values, name))
      end
      self
    end

    def run(packed)
      @call.run(:markov_sample, @call.use(@model, Model), @options, @call.array(@values),
                @call.array(@states))
      return Sample.new(values: @values, states: @states) if packed

      Sample.new(values: named(@values&.to_a), states: @states.to_a)
    end

    private

    def named(values)
      names = @model.symbol_names
      return values unless names
      return values.map { names[_1] } if @model.columns == 1

      column = @model.family.to_s.split(',').index('categorical')
      values.each { _1[column] = names[_1[column].to_i] }
    end
  end
  private_constant :Sampling
end
