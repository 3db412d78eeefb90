# frozen_string_literal: true

module Markov
  # What Network#predict gives.
  Prediction = Record.define(:outputs, :report)
  # What Network#loss gives.
  MeanLoss = Record.define(:loss, :report)
  # What Network#input_gradient gives.
  InputGradient = Record.define(:gradient, :report)

  # A small neural network. It never changes: #train makes a new one.
  #
  # Inputs are observations, of which none may be missing; a recurrent layer begins each of
  # `lengths:` afresh. Targets are a class or a row for each of their rows, and nil is none.
  class Network
    include Resource
    include Storable

    FUNCTIONS = { destroy: :markov_network_destroy, describe: :markov_network_describe,
                  save: :markov_network_save, load: :markov_network_load,
                  to_json: :markov_network_to_json, from_json: :markov_network_from_json }.freeze
    private_constant :FUNCTIONS

    attr_reader :inputs, :outputs, :layers, :loss_name

    # `layers` is as "dense:16,relu,dense:2", or an Array of its parts. `seed` draws the weights
    # that `parameters` leave out.
    def initialize(layers, inputs:, loss: nil, seed: nil, engine: Engine.default, **parameters)
      create(engine) do |call, slot|
        spec = call.struct(Native::MarkovNetworkSpec,
                           inputs:, layers: call.list(layers), loss: call.string(loss),
                           seed: Sampling.seed(seed), parameters: call.parameters(parameters),
                           parameter_count: parameters.size)
        call.invoke(:markov_network_create, call.use(engine, Engine), spec, slot)
      end
    end

    # One parameter, as nested Arrays.
    def [](name)
      Call.open do |call|
        views = Description.views(info(call))
        view = views.fetch(name.to_sym) do
          raise InvalidArgumentError, "there is no parameter #{name.inspect} among #{views.keys}"
        end
        Packing.copy(view[:data], :float64, Description.shape(view)).to_a
      end
    end

    def parameters = @names.to_h { [_1, self[_1]] }

    # A row for each row: probabilities under :cross_entropy, otherwise the last layer's values.
    def predict(rows, packed: false, **input, &progress)
      table, report = tabulate(:markov_network_predict, [rows], input, outputs, progress)
      Prediction.new(outputs: packed ? table : table.to_a, report:)
    end

    # The mean loss of the rows that have a target.
    def loss(rows, targets, **input, &progress)
      mean = FFI::MemoryPointer.new(:double)
      report = evaluate(:markov_network_loss, [rows, targets], input, progress) { mean }
      MeanLoss.new(loss: mean.read_double, report:)
    end

    # The derivatives of the sum of the rows' losses by the inputs.
    def input_gradient(rows, targets, packed: false, **input, &progress)
      table, report =
        tabulate(:markov_network_input_gradient, [rows, targets], input, inputs, progress)
      InputGradient.new(gradient: packed ? table : table.to_a, report:)
    end

    # Makes a new network by minibatch descent, and returns a Training. The options are those of
    # markov_train_options. The block, or `on_batch`, receives each TrainBatch, and may give :stop
    # to end the training and keep what it has learnt. `progress` receives Progress.
    def train(rows, targets, **options, &block)
      Keywords.exclude(options, :missing)
      Call.open(options[:progress]) { Trainer.new(_1, self, options, block).train(rows, targets) }
    end

    # Makes a Model of the family :network, and returns a HybridFit. `labels:` has each row's state
    # or nil, unless a Data brings them. The options are those of #train and markov_hybrid_options.
    def fit_hybrid(observations, **options, &block)
      own = options.slice(*Trainer::HYBRID)
      Call.open(options[:progress]) do |call|
        Trainer.new(call, self, options.except(*own.keys), block).fit_hybrid(observations, **own)
      end
    end

    def inspect = "#<#{self.class} inputs=#{inputs} #{layers} #{loss_name}>"

    private

    def info(call) = call.struct(Native::MarkovNetworkInfo).tap { invoke(call, :describe, _1) }

    def describe(call)
      facts = info(call)
      @inputs = facts[:inputs]
      @outputs = facts[:outputs]
      @layers = Call.text(facts[:layers])
      @loss_name = Call.text(facts[:loss]).to_sym
      @names = Description.views(facts).keys
    end

    def tabulate(function, arrays, input, columns, progress)
      table = nil
      report = evaluate(function, arrays, input, progress) do |call, rows|
        call.array(table = Packing.output(:float64, [rows, columns]))
      end
      [table, report]
    end

    # The block gives the function's output, for so many rows.
    def evaluate(function, (rows, *targets), input, progress)
      Keywords.exclude(input, :missing)
      Call.open(progress) do |call|
        given = Observations.new(call, rows, nil, **input)
        report = call.struct(Native::MarkovReport)
        call.run(function, call.use(self, Network), given.struct,
                 *targets.map { call.array(Nested.pack(_1, 'targets')) }, call.options,
                 yield(call, given.rows), report)
        Record.report(report)
      end
    end
  end

  # A model of the family :network.
  class Model
    # The Network that scores its states.
    def network
      Network.allocate.send(:create, engine) do |call, slot|
        call.invoke(:markov_model_network, call.use(self, Model), slot)
      end
    end
  end
end
