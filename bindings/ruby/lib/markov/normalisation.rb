# frozen_string_literal: true

# Batch and layer normalisation of arrays.
module Markov
  # What Markov.batch_norm and Markov.layer_norm give. The statistics are nil unless training.
  Normalised = Record.mirror(Native::MarkovNormReport, :output, :running_mean, :running_variance,
                             :batch_mean, :batch_variance, :report)
  # What their backward calls give: the derivatives by each of three arguments.
  NormGradients = Record.mirror(Native::MarkovNormReport, :input, :scale, :shift, :report)

  class << self
    # Normalises each channel over all other dimensions. The options are those of
    # markov_norm_options, but the moved running statistics come back in the result.
    def batch_norm(input, **options, &progress)
      Call.open(progress) { Normalisation.new(_1, input, options).forward(:markov_batch_norm) }
    end

    # Normalises over the last dimension.
    def layer_norm(input, **options, &progress)
      Keywords.check(options, Normalisation::FOR_LAYERS)
      Call.open(progress) { Normalisation.new(_1, input, options).forward(:markov_layer_norm) }
    end

    # Carries the derivatives by the output back, for the same input and options.
    def batch_norm_backward(input, output_gradient, **options, &progress)
      Call.open(progress) do |call|
        Normalisation.new(call, input, options)
                     .backward(:markov_batch_norm_backward, output_gradient)
      end
    end

    def layer_norm_backward(input, output_gradient, **options, &progress)
      Keywords.check(options, Normalisation::FOR_LAYERS)
      Call.open(progress) do |call|
        Normalisation.new(call, input, options)
                     .backward(:markov_layer_norm_backward, output_gradient)
      end
    end
  end

  # One run of a normalisation, forward or backward.
  class Normalisation
    RUNNING = %i[running_mean running_variance].freeze
    VECTORS = [:scale, :shift, *RUNNING].freeze
    LIMITS = %i[epsilon running_rate].freeze
    FLAGS = %i[channels_first training].freeze
    FOR_LAYERS = %i[scale shift epsilon packed engine].freeze

    def initialize(call, input, keywords)
      Keywords.check(keywords, VECTORS + LIMITS + FLAGS + %i[packed engine])
      @call = call
      @input = Nested.pack(input, 'input')
      @keywords = keywords
      @vectors = keywords.slice(*VECTORS).compact.to_h { |name, v| [name, Nested.pack(v, name)] }
    end

    def forward(function)
      output = like_input
      written = @keywords[:training] ? statistics : {}
      run(Normalised, function, [options(written), @call.array(output)], written) do
        { output: unpacked(output) }
      end
    end

    def backward(function, output_gradient)
      input = like_input
      written = { scale: per_channel, shift: per_channel }
      arguments = [@call.array(Nested.pack(output_gradient, 'output_gradient')), options,
                   @call.struct(Native::MarkovNormGradients, **arrays(input:, **written))]
      run(NormGradients, function, arguments, written) { { input: unpacked(input) } }
    end

    private

    def like_input = Packing.output(@input.type == :float32 ? :float32 : :float64, @input.shape)
    def unpacked(array) = @keywords[:packed] ? array : array.to_a
    def arrays(**packed) = packed.transform_values { @call.array(_1) }

    # The library refuses an input without that dimension.
    def per_channel
      Packing.output(:float64, [@input.shape.fetch(@keywords[:channels_first] ? 1 : -1, 0)])
    end

    # The library moves the running statistics in place, so it gets copies.
    def statistics
      copies = @vectors.slice(*RUNNING).to_h { |name, v| [name, Nested.pack(v.to_a, name)] }
      { **copies, batch_mean: per_channel, batch_variance: per_channel }
    end

    def options(written = {})
      @call.options(Native::MarkovNormOptions, **arrays(**@vectors.merge(written)),
                    **Limits.fields(**@keywords.slice(*LIMITS)), **@keywords.slice(*FLAGS))
    end

    # The block gives the result's member that has the input's shape.
    def run(result, function, arguments, vectors)
      timing = @call.struct(Native::MarkovNormReport)
      report = @call.struct(Native::MarkovReport)
      @call.run(function, @call.use(@keywords[:engine] || Engine.default, Engine),
                @call.array(@input), *arguments, timing, report)
      Record.read(result, timing, report: Record.report(report),
                                  **vectors.transform_values(&:to_a), **yield)
    end
  end
  private_constant :Normalisation
end
