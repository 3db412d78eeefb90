# frozen_string_literal: true

module Markov
  # A scalar family over whole arrays, with parameters named as in a Model; :uniform has `lows:` and
  # `highs:`. Parameters and values broadcast: last dimensions are aligned, and those of extent 1
  # repeat. Where all are single numbers, so is the result.
  class Distribution
    COUNTS = %i[bernoulli negative_binomial poisson].freeze
    private_constant :COUNTS

    attr_reader :family, :engine

    def initialize(family, engine: Engine.default, **parameters)
      @family = family.to_sym
      @engine = engine
      @parameters = parameters.to_h { |name, values| [name, Nested.pack(values, name)] }
    end

    # -Infinity outside the support. For counts, the log-probability.
    def log_density(values, packed: false, &block) = evaluate(:log_density, values, packed, &block)
    def density(values, packed: false, &block) = evaluate(:density, values, packed, &block)

    # The probability of each value or less.
    def cdf(values, packed: false, &block) = evaluate(:cdf, values, packed, &block)

    # 1 - cdf, but accurate in the far upper tail.
    def survival(values, packed: false, &block) = evaluate(:survival, values, packed, &block)

    # Draws an array of the given extents, or else one shaped like the parameters.
    def sample(*shape, seed: nil, packed: false, &progress)
      draws = Packing.output(COUNTS.include?(family) ? :int64 : :float64,
                             shape.empty? ? shape_with : shape)
      fill(:markov_distribution_sample, draws, packed, progress) { [Sampling.seed(seed)] }
    end

    def inspect = "#<#{self.class} #{family}>"

    private

    def evaluate(quantity, values, packed, &progress)
      values = Nested.pack(values, 'values')
      results = Packing.output(:float64, shape_with(values))
      fill(:markov_distribution_evaluate, results, packed, progress) do |call|
        [Enum::QUANTITY.code(quantity), call.array(values)]
      end
    end

    # The block gives the arguments between the distribution and the options.
    def fill(function, output, packed, progress)
      Call.open(progress) do |call|
        call.run(function, call.use(engine, Engine), struct(call), *yield(call), call.options,
                 call.array(output))
      end
      return output if packed

      output.shape.empty? ? output.to_a.first : output.to_a
    end

    def struct(call)
      call.struct(Native::MarkovDistribution,
                  family: call.string(family), parameters: call.parameters(@parameters),
                  parameter_count: @parameters.size)
    end

    # The library refuses an array that does not fit it.
    def shape_with(*others)
      shapes = (@parameters.values + others).map { _1.shape.reverse }
      Array.new(shapes.map(&:size).max || 0) do |axis|
        shapes.filter_map { _1[axis] }.find { _1 != 1 } || 1
      end.reverse
    end
  end
end
