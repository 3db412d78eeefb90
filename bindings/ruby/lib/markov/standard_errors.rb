# frozen_string_literal: true

module Markov
  # `errors` and `kinds` map each parameter's name to nested Arrays of its shape. A kind is
  # :regular, :fixed (with an error of 0), :boundary (NaN) or :undetermined (Infinity).
  StandardErrors = Record.mirror(Native::MarkovStandardErrorReport, :errors, :kinds, :report)

  # One run of markov_standard_errors.
  class Assessment
    KIND = Enum.new('kind', 'MARKOV_ENTRY_')

    def initialize(call, shapes, fixed:, initial:)
      @call = call
      @shapes = shapes
      @options = call.options(Native::MarkovStandardErrorOptions,
                              fixed: call.string(Array(fixed).join(',')),
                              initial: Enum::INITIAL.code(initial))
      entries = [shapes.values.sum { _1.inject(:*) }]
      @errors = Packing.output(:float64, entries)
      @kinds = Packing.output(:int8, entries)
    end

    def run(model, input)
      summary = @call.struct(Native::MarkovStandardErrorReport)
      report = @call.struct(Native::MarkovReport)
      @call.run(:markov_standard_errors, @call.use(model, Model), input.struct, @options,
                @call.array(@errors), @call.array(@kinds), summary, report)
      Record.read(StandardErrors, summary, errors: by_name(@errors.to_a), kinds:,
                                           report: Record.report(report))
    end

    private

    def kinds = by_name(@kinds.to_a.map { KIND.symbol(_1) })

    def by_name(flat)
      @shapes.transform_values do |shape|
        values = flat.shift(shape.inject(:*))
        shape.drop(1).reverse.inject(values) { |list, size| list.each_slice(size).to_a }
      end
    end
  end
  private_constant :Assessment

  # See model.rb.
  class Model
    # The errors of a model that was fitted to these observations, with this `fixed` and `initial`.
    def standard_errors(observations, fixed: nil, initial: nil, **input, &progress)
      Call.open(progress) do |call|
        Assessment.new(call, @description.shapes, fixed:, initial:)
                  .run(self, Observations.new(call, observations, symbol_names, **input))
      end
    end
  end
end
