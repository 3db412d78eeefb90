# frozen_string_literal: true

module Markov
  # `transitions` is how many were counted, and `never_left` lists the states that none came from.
  Estimate = Record.define(:chain, :transitions, :log_likelihood, :never_left)

  # One run of markov_chain_estimate.
  class Estimation
    def initialize(call, sequences, names, lengths: nil, missing: nil, **options)
      @call = call
      sequences = sequences.to_a if sequences.is_a?(Enumerable)
      sequences, lengths = join(sequences) if !lengths && (sequences in [Array, *])
      names ||= sequences.is_a?(Data) ? sequences.symbol_names : Nested.names_in(sequences)
      @states = States.new(names)
      @input = Observations.new(call, @states.numbers(sequences, 'observations'), @states.names,
                                lengths:, missing:)
      @options = native_options(**options)
    end

    # Stores the chain in `slot`. The block then gives its Ruby object.
    def run(engine, states, slot)
      states = Limits.count(states, :states)
      outcome = @call.struct(Native::MarkovEstimateReport)
      @call.run(:markov_chain_estimate, @call.use(engine, Engine), @input.struct, states,
                @options, slot, outcome)
      chain = yield
      Estimate.new(chain:, transitions: outcome[:transitions],
                   log_likelihood: outcome[:log_likelihood],
                   never_left: outcome[:never_left].zero? ? [] : never_left(chain.departures))
    end

    private

    def join(sequences)
      odd = sequences.index { !_1.is_a?(Array) }
      return [sequences.flatten(1), sequences.map(&:size)] unless odd

      raise InvalidArgumentError,
            "sequences[#{odd}] is #{sequences[odd].inspect}, but must be an Array, like the first"
    end

    def native_options(pseudo_count: nil, pseudo_counts: nil, confidence: nil, lag: nil,
                       sparse: false)
      pseudo_counts &&= @call.array(Nested.pack(pseudo_counts, 'pseudo_counts'))
      @call.options(Native::MarkovEstimateOptions,
                    pseudo_count:, pseudo_counts:, sparse:, **Limits.fields(confidence:, lag:),
                    **@call.names(state: @states.names))
    end

    def never_left(departures)
      @states.labels(departures.each_index.select { departures[_1].zero? })
    end
  end
  private_constant :Estimation
end
