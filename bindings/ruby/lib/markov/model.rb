# frozen_string_literal: true

module Markov
  # A hidden Markov model. It never changes: #with and #fit make new ones.
  #
  # Observations have a row for each step; nil and NaN are missing. The methods that take them also
  # take `lengths:`, the rows of each sequence, and `missing:`. A block receives Progress.
  class Model
    include Resource
    include Storable
    include ModelParameters
    include ModelForecasts

    FUNCTIONS = { destroy: :markov_model_destroy, describe: :markov_model_describe,
                  save: :markov_model_save, load: :markov_model_load,
                  to_json: :markov_model_to_json, from_json: :markov_model_from_json }.freeze
    private_constant :FUNCTIONS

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
    end

    Description::FACTS.each { |fact| define_method(fact) { @description.public_send(fact) } }

    # `parameters` are `transitions:`, perhaps `initial:`, and those of the family. The family
    # :network takes `layers`, as a Network does.
    def initialize(family, covariance: nil, normalise: false, column_names: nil, symbol_names: nil,
                   covariate_names: nil, layers: nil, engine: Engine.default, **parameters)
      parameters = Sparse.expand(parameters)
      create(engine) do |call, slot|
        spec = call.struct(Native::MarkovModelSpec,
                           family: call.string(family), covariance: call.string(covariance),
                           parameters: call.parameters(parameters), normalise:,
                           parameter_count: parameters.size, layers: call.list(layers),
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
      Keywords.exclude(input, :allow_impossible)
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
      Keywords.exclude(options, :start)
      self.class.fit(observations, engine:, **options, start: self, &)
    end

    def inspect = "#<#{self.class} #{family} states=#{states} columns=#{columns}>"

    private

    def describe(call)
      info = call.struct(Native::MarkovModelInfo)
      invoke(call, :describe, info)
      @description = Description.new(info)
    end

    def infer(observations, input, progress, executor = nil)
      Call.open(progress, executor) { yield Inference.new(_1, self, observations, **input) }
    end
  end
end
