# frozen_string_literal: true

module Markov
  # The filter of one sequence that grows, in constant memory. A call that raises leaves it as it
  # was. A copy goes on by itself.
  class Stream
    include Resource

    class << self
      # Resumes a saved stream, bit for bit. Any model but the one that it ran on is refused.
      def load(model, path) = allocate.send(:create, model, :markov_stream_load) { File.path(path) }
      def from_json(model, json) = allocate.send(:create, model, :markov_stream_from_json) { json }
    end

    # `lag` is how many steps #smoothed may look back.
    attr_reader :model, :lag

    def initialize(model, lag: 0)
      create(model, :markov_stream_create) { _1.struct(Native::MarkovStreamOptions, lag:) }
    end

    # Adds one step: a number, a symbol's name or a row. nil and NaN are missing.
    def push(observation)
      row = Nested.pack(observation.is_a?(Array) ? observation : [observation], 'observation',
                        model.symbol_names).bytes
      invoke(:markov_stream_push) { [row, row.bytesize / FFI.type_size(:double)] }
    end
    alias << push

    # Adds all the rows or, if it raises, none. A block receives Progress.
    def concat(observations, missing: nil, &progress)
      Call.open(progress) do |call|
        rows = Observations.new(call, observations, model.symbol_names, missing:)
        call.run(:markov_stream_push_block, call.use(self, Stream), rows.struct, call.options)
      end
      self
    end

    def steps = describe[:steps]
    def log_likelihood = describe[:log_likelihood]

    # The latest step's state probabilities.
    def filtered = distribution(:markov_stream_filtered)

    # Those of the step that is `lag` before the latest.
    def smoothed(lag = self.lag) = distribution(:markov_stream_smoothed, Call.integer(lag, 'lag'))

    # Forecasts from the latest step, as Model#forecast does.
    def forecast(horizon: 1, means: true, levels: nil, &progress)
      Call.open(progress) do |call|
        outputs = Forecasting.new(call, model, [], horizon:, means:, levels:)
        call.run(:markov_stream_forecast, call.use(self, Stream), horizon, call.options,
                 outputs.struct)
        Forecast.new(**outputs.results)
      end
    end

    # Writes JSON. The file is replaced whole or not at all.
    def save(path) = invoke(:markov_stream_save) { [File.path(path)] }

    def to_json(*)
      json = FFI::MemoryPointer.new(:pointer)
      invoke(:markov_stream_to_json) { [json] }
      +Call.text(json.read_pointer)
    end

    def inspect = "#<#{self.class} lag=#{lag} model=#{model.inspect}>"

    private

    def initialize_copy(other) = create(model, :markov_stream_from_json) { other.to_json }

    def create(model, function)
      @model = model
      @handle = Handle.new(:markov_stream_destroy)
      Call.open { _1.invoke(function, _1.use(model, Model), yield(_1), @handle.slot) }
      @lag = describe[:lag]
      self
    end

    # The block gives the arguments after the stream.
    def invoke(function)
      Call.open { _1.invoke(function, _1.use(self, Stream), *yield(_1)) }
      self
    end

    def describe
      Call.open do |call|
        info = call.struct(Native::MarkovStreamInfo)
        call.invoke(:markov_stream_describe, call.use(self, Stream), info)
        info
      end
    end

    def distribution(function, *lag)
      probabilities = Packing.output(:float64, [model.states])
      invoke(function) { [*lag, _1.array(probabilities)] }
      probabilities.to_a
    end
  end
end
