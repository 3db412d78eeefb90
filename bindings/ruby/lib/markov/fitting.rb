# frozen_string_literal: true

module Markov
  # One run of markov_fit or markov_choose_states.
  class Fitting
    LIMITS = %i[symbols starts max_rounds tolerance variance_floor transition_matrices
                components checkpoint_rounds].freeze
    INPUT = %i[lengths missing].freeze
    OTHERS = %i[family covariance start fixed initial priors seed column_names symbol_names
                covariate_names lags checkpoint resume].freeze

    def self.engine_of(*sources)
      sources.find { _1 in Model | Data | Executor }&.engine || Engine.default
    end

    # Collective: the sorted names among the observations of all ranks; nil if there are none.
    def self.names_among(executor, observations)
      own = executor.together do
        (Nested.names_in(observations) || []).map { _1.encode(Encoding::UTF_8).bytes }
      end
      all = executor.gather(own.flatten, lengths: own.map(&:size))
      all.map { _1.pack('C*').force_encoding(Encoding::UTF_8) }.uniq.sort if all.any?
    end

    def initialize(call, observations, keywords, shared_names)
      Keywords.check(keywords, LIMITS + INPUT + OTHERS)
      @call = call
      @keywords = keywords
      @start = keywords[:start] && call.use(keywords[:start], Model)
      @symbol_names = keywords[:symbol_names] || inherited_names(observations, shared_names)
      @input = Observations.new(call, observations, @symbol_names, **keywords.slice(*INPUT))
    end

    # Stores the model in `slot`. The block then gives its Ruby object.
    def run(engine, states, slot, &)
      return choose(engine, Choice.new(states), slot, &) if states.is_a?(Range)

      outcome = @call.struct(Native::MarkovFitReport)
      report = @call.struct(Native::MarkovReport)
      @call.run(:markov_fit, @call.use(engine, Engine), @input.struct,
                Limits.count(states, :states), options, slot, outcome, report)
      Record.read(Fit, outcome, model: yield, candidates: [], report: Record.report(report))
    end

    private

    def choose(engine, choice, slot)
      report = @call.struct(Native::MarkovReport)
      @call.run(:markov_choose_states, @call.use(engine, Engine), @input.struct, choice.least,
                choice.most, options, slot, choice.struct, report)
      choice.fit(yield, report)
    end

    # Names cannot be made up for the symbols of a model that has none.
    def inherited_names(observations, shared_names)
      return @keywords[:start].symbol_names if @start
      return observations.symbol_names if observations.is_a?(Data)

      shared_names || Nested.names_in(observations)
    end

    def options
      @call.options(Native::MarkovFitOptions,
                    **Limits.fields(**@keywords.slice(*LIMITS)), **strings, **priors, **sharing,
                    **@call.names(column: @keywords[:column_names], symbol: @symbol_names,
                                  covariate: @keywords[:covariate_names]),
                    start: @start, seed: Sampling.seed(@keywords[:seed]), lags: @keywords[:lags],
                    initial: Enum::INITIAL.code(@keywords[:initial]))
    end

    def strings
      { family: @call.string(family), covariance: @call.string(@keywords[:covariance]),
        fixed: @call.list(@keywords[:fixed]) }
    end

    def family
      @keywords[:family] || (:categorical if !@start && (@symbol_names || @keywords[:symbols]))
    end

    def sharing
      path = @keywords[:checkpoint]
      { executor: @call.executor, checkpoint: @call.string(path && File.path(path)),
        resume: @keywords[:resume] }
    end

    def priors
      arrays = @keywords[:priors] || {}
      { priors: @call.parameters(arrays), prior_count: arrays.size }
    end
  end
  private_constant :Fitting
end
