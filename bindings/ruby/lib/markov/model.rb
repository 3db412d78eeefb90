# frozen_string_literal: true

require 'forwardable'

module Markov
  # A hidden Markov model. It never changes: #with and #fit make new ones.
  #
  # Observations have a row for each step; nil and NaN are missing. The methods that take them also
  # take `lengths:`, the rows of each sequence, and `missing_code:`. A block receives Progress.
  class Model
    include Resource
    include ModelParameters
    include Prediction
    extend Forwardable

    class << self
      # Fits a model by Baum-Welch, and returns a Fit. The options are those of markov_fit_options.
      # Of a Range of `states`, each is fitted and the one with the lowest BIC is returned.
      # With an `executor`, each rank gives its own sequences, and all get the same model.
      def fit(observations, states: nil, engine: nil, executor: nil, **options, &progress)
        names = Fitting.names_among(executor, observations) if executor.is_a?(Executor)
        handle = Handle.new(:markov_model_destroy)
        Call.open(progress, executor) do |call|
          engine ||= Fitting.engine_of(options[:start], observations, executor)
          Fitting.new(call, observations, options, names).run(engine, states, handle.slot) do
            allocate.send(:adopt, handle, engine)
          end
        end
      end

      def load(path, engine: Engine.default) = read(:markov_model_load, File.path(path), engine)
      def from_json(json, engine: Engine.default) = read(:markov_model_from_json, json, engine)
      def _load(json) = from_json(json)

      private

      def read(function, text, engine)
        allocate.send(:create, engine) do |call, slot|
          call.invoke(function, call.use(engine, Engine), text, slot)
        end
      end
    end

    attr_reader :engine

    def_delegators :@description, *Description::FACTS

    # `parameters` are `transitions:`, perhaps `initial:`, and those of the family.
    def initialize(family, covariance: nil, normalise: false, column_names: nil, symbol_names: nil,
                   covariate_names: nil, engine: Engine.default, **parameters)
      parameters = Sparse.expand(parameters)
      create(engine) do |call, slot|
        spec = call.struct(Native::MarkovModelSpec,
                           family: call.string(family), covariance: call.string(covariance),
                           parameters: call.parameters(parameters), normalise:,
                           parameter_count: parameters.size,
                           **call.names(column: column_names, symbol: symbol_names,
                                        covariate: covariate_names))
        call.invoke(:markov_model_create, call.use(engine, Engine), spec, slot)
      end
    end

    # A model like this one, with some parameters replaced.
    def with(**parameters)
      parameters = Sparse.expand(parameters)
      self.class.allocate.send(:create, engine) do |call, slot|
        call.invoke(:markov_model_set, call.use(self, Model), call.parameters(parameters),
                    parameters.size, slot)
      end
    end

    # The log-likelihood, which is -Infinity for an impossible sequence. With an `executor` it is
    # the total of all ranks, and `scores` are this rank's.
    def score(observations, executor: nil, **input, &progress)
      infer(observations, { **input, allow_impossible: true }, progress, executor, &:score)
    end

    # Each step's state probabilities, given the observations up to it.
    def filter(observations, packed: false, **input, &progress)
      infer(observations, input, progress) { _1.posterior(:markov_filter, packed) }
    end

    # Each step's state probabilities, given its whole sequence.
    def smooth(observations, packed: false, **input, &progress)
      infer(observations, input, progress) { _1.posterior(:markov_smooth, packed) }
    end

    # The most probable path of states.
    def viterbi(observations, packed: false, **input, &progress)
      infer(observations, input, progress) { _1.viterbi(packed) }
    end

    # Draws `rows` steps, or a sequence for each of `lengths`. A multinomial needs `trials:`, and
    # a regression its `regressors:`. `covariates:` are as for a Data.
    def sample(rows = nil, lengths: nil, seed: nil, packed: false, **conditions, &progress)
      seed = Sampling.seed(seed)
      Call.open(progress) do |call|
        Sampling.new(call, self, rows, lengths:, seed:).given(**conditions).run(packed)
      end
    end

    # Continues fitting from this model.
    def fit(observations, **options, &)
      self.class.fit(observations, engine:, **options, start: self, &)
    end

    # Writes JSON. The file is replaced whole or not at all.
    def save(path)
      Call.open { _1.invoke(:markov_model_save, _1.use(self, Model), File.path(path)) }
      self
    end

    def to_json(*)
      Call.open do |call|
        json = FFI::MemoryPointer.new(:pointer)
        call.invoke(:markov_model_to_json, call.use(self, Model), json)
        +Call.text(json.read_pointer)
      end
    end

    def _dump(_level) = to_json
    def inspect = "#<#{self.class} #{family} states=#{states} columns=#{columns}>"

    private

    def create(engine)
      handle = Handle.new(:markov_model_destroy)
      Call.open { yield _1, handle.slot }
      adopt(handle, engine)
    end

    def adopt(handle, engine)
      @handle = handle
      @engine = engine
      Call.open do |call|
        info = call.struct(Native::MarkovModelInfo)
        call.invoke(:markov_model_describe, call.use(self, Model), info)
        @description = Description.new(info)
      end
      self
    end

    def infer(observations, input, progress, executor = nil)
      Call.open(progress, executor) { yield Inference.new(_1, self, observations, **input) }
    end
  end
end
