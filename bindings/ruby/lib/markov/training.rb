# frozen_string_literal: true

module Markov
  # A batch that has just been trained on.
  TrainBatch = Record.mirror(Native::MarkovTrainBatch)
  # What Network#train gives.
  Training = Record.mirror(Native::MarkovTrainReport, :network, :report)
  # What Network#fit_hybrid gives.
  HybridFit = Record.mirror(Native::MarkovTrainReport, :model, :report)

  # One run of markov_network_train or markov_fit_hybrid.
  class Trainer
    LIMITS = %i[learning_rate momentum epochs batch_size span running_rate].freeze
    OTHERS = %i[progress on_batch optimiser seed keep_order].freeze
    HYBRID = %i[labels allowed before after rounds transitions initial].freeze

    ON_BATCH = FFI::Function.new(:int32, %i[pointer pointer]) do |_user_data, native|
      worker = Worker.current
      worker.ask(worker.subject, Record.read(TrainBatch, Native::MarkovTrainBatch.new(native)))
    end

    def initialize(call, network, keywords, block)
      Keywords.check(keywords, LIMITS + OTHERS + Fitting::INPUT)
      raise ArgumentError, 'give a block or on_batch, but not both' if block && keywords[:on_batch]

      @call = call
      @network = network
      @keywords = keywords
      @on_batch = block || keywords[:on_batch]
      Keywords.check_callable(on_batch: @on_batch, progress: keywords[:progress])
    end

    def train(rows, targets)
      arguments = [input(rows).struct, @call.array(Nested.pack(targets, 'targets')), options]
      run(:markov_network_train, arguments, Network) do |outcome, network, report|
        Record.read(Training, outcome, network:, report:)
      end
    end

    def fit_hybrid(observations, labels: nil, allowed: nil, **settings)
      given = input(observations)
      given.add_known_states(@call, labels:, allowed:)
      run(:markov_fit_hybrid, [given.struct, hybrid(**settings)], Model) do |outcome, model, report|
        Record.read(HybridFit, outcome, model:, report:)
      end
    end

    private

    def input(values) = Observations.new(@call, values, nil, **@keywords.slice(*Fitting::INPUT))

    def options
      @call.options(Native::MarkovTrainOptions, @on_batch,
                    **Limits.fields(**@keywords.slice(*LIMITS)),
                    on_batch: @on_batch && ON_BATCH, optimiser: @call.string(@keywords[:optimiser]),
                    seed: Sampling.seed(@keywords[:seed]), keep_order: @keywords[:keep_order])
    end

    # The C API reads `rounds` of 0 as its default, and a negative number as none.
    def hybrid(before: nil, after: nil, rounds: nil, **fixed)
      arrays = fixed.compact.to_h { |name, values| [name, @call.array(Nested.pack(values, name))] }
      raise InvalidArgumentError, "rounds is #{rounds}, but must be at least 0" if rounds in ...0

      @call.struct(Native::MarkovHybridOptions,
                   training: options, before:, after:, rounds: rounds.eql?(0) ? -1 : rounds,
                   **arrays)
    end

    # Yields the markov_train_report, the new object of `type`, and the Report.
    def run(function, arguments, type)
      outcome = @call.struct(Native::MarkovTrainReport)
      report = @call.struct(Native::MarkovReport)
      made = type.allocate.send(:create, @network.engine) do |_call, slot|
        @call.run(function, @call.use(@network, Network), *arguments, slot, outcome, report)
      end
      yield outcome, made, Record.report(report)
    end
  end
  private_constant :Trainer
end
