# frozen_string_literal: true

module Markov
  # The methods of a Chain that copy its arrays. Those shaped like #transitions are a Hash of
  # successors for each state if the chain is sparse.
  module ChainArrays
    # The probabilities of a step, with damping and dangling states applied. It is always dense.
    def matrix(packed: false)
      array(:matrix, :float64, [states, states]).then { packed ? _1 : _1.to_a }
    end

    # What the chain stores. A sparse one leaves out damping, and loops in a dangling state.
    def transitions = stored(:transitions, :float64)

    # Of an estimated chain: the transitions seen, and the ends of each confidence interval.
    def counts = stored(:counts, :int64)
    def lower = stored(:lower, :float64)
    def upper = stored(:upper, :float64)

    # Of an estimated chain: the transitions seen from each state.
    def departures = array(:departures, :int64, [states]).to_a

    private

    def stored(name, type)
      return array(name, type, [states, states]).to_a unless sparse?

      Sparse.rows(array(name, type, [entries]).to_a,
                  array(:transition_starts, :int64, [states + 1]).to_a,
                  array(:transition_targets, :int64, [entries]).to_a) { @space.labels(_1) }
    end

    def array(name, type, shape)
      values = Packing.output(type, shape)
      Call.open { _1.invoke(:markov_chain_get, _1.use(self, Chain), name.to_s, _1.array(values)) }
      values
    end
  end
  private_constant :ChainArrays
end
