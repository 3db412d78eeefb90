# frozen_string_literal: true

module Markov
  Spectrum = Record.mirror(Native::MarkovSpectrumReport, :values, :report)
  # `steps` is an Integer, or Infinity.
  MixingTime = Record.define(:steps, :report)

  # How fast a Chain forgets its start.
  module Mixing
    # The `count` eigenvalues of largest modulus, as Complex numbers, and the spectral gap.
    def eigenvalues(count = [states, 6].min, tolerance: nil, max_steps: nil, &progress)
      # The library refuses a count that is out of range.
      parts = Packing.output(:float64, [Call.integer(count, 'count').clamp(0, states), 2])
      Call.open(progress) do |call|
        options = call.options(Native::MarkovSpectrumOptions,
                               **Limits.fields(tolerance:, max_steps:))
        find_spectrum(call, count, options, parts)
      end
    end

    # The fewest steps that bring every start within `threshold` of the stationary distribution, in
    # total variation. The default is 0.25.
    def mixing_time(threshold = nil, &progress)
      threshold = Limits.real(threshold, :threshold)
      steps = FFI::MemoryPointer.new(:double)
      Call.open(progress) do |call|
        report = call.struct(Native::MarkovReport)
        call.run(:markov_mixing_time, call.use(self, Chain), threshold, call.options, steps, report)
        MixingTime.new(steps: whole(steps.read_double), report: Record.report(report))
      end
    end

    private

    def whole(steps) = steps.finite? ? steps.to_i : steps

    def find_spectrum(call, count, options, parts)
      spectrum = call.struct(Native::MarkovSpectrumReport)
      report = call.struct(Native::MarkovReport)
      call.run(:markov_eigenvalues, call.use(self, Chain), count, options, call.array(parts),
               spectrum, report)
      Record.read(Spectrum, spectrum, values: parts.to_a.map { Complex(*_1) },
                                      report: Record.report(report))
    end
  end
  private_constant :Mixing
end
