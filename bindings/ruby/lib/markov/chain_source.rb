# frozen_string_literal: true

module Markov
  # What a chain is made from: the C function, its arrays, and the states that they speak of.
  class ChainSource
    class << self
      def of(transitions, names)
        return from_table(transitions, names) if transitions.is_a?(Hash)
        return from_hashes(transitions, names) if transitions.is_a?(Array) && transitions.any?(Hash)

        matrix = Nested.pack(transitions, 'transitions')
        new(:markov_chain_create, States.new(names) { matrix.shape.fetch(0, 0) }, matrix)
      end

      def rows(starts, targets, values, names)
        starts = Nested.pack(starts, 'starts')
        states = States.new(names) { [starts.shape.fetch(0, 0) - 1, 0].max }
        new(:markov_chain_from_rows, states, starts, states.list(targets, 'targets'),
            Nested.pack(values, 'values'))
      end

      # `edges` holds a list of edges, or the vectors of their sources, targets and weights.
      def edges(edges, count, names)
        sources, targets, weights = edges[1] ? edges : columns(edges.first)
        names ||= Nested.names_in([sources, targets], 'the edges')
        count = Limits.count(count, :states)
        ends = nil
        states = States.new(names) { count.positive? ? count : highest(ends) + 1 }
        ends = [states.list(sources, 'sources'), states.list(targets, 'targets')]
        new(:markov_chain_from_edges, states, count, *ends,
            weights && Nested.pack(weights, 'weights'))
      end

      private

      def highest(ends) = ends.flat_map { _1.to_a.flatten }.select(&:finite?).push(0).max.to_i

      def columns(edges)
        refuse "edges is #{edges.inspect}, but must be an Array" unless edges.is_a?(Enumerable)
        triples = edges.each_with_index.map do |edge, index|
          next [*edge, 1].first(3) if edge in [_, _] | [_, _, _]

          refuse "edges[#{index}] is #{edge.inspect}, but must be [source, target] or " \
                 '[source, target, weight]'
        end
        triples.empty? ? [[], [], []] : triples.transpose
      end

      def from_hashes(rows, names)
        odd = rows.index { !_1.is_a?(Hash) }
        refuse "transitions[#{odd}] is #{rows[odd].inspect}, but must be a Hash" if odd
        rows(Sparse.starts_of(rows), rows.flat_map(&:keys), rows.flat_map(&:values), names)
      end

      # Without `names`, the states come in the order of the keys, and then of their successors.
      def from_table(table, names)
        seen = table.keys | table.values.grep(Hash).flat_map(&:keys)
        names ||= seen.map(&:to_s).uniq if Nested.names_in(seen, 'the transitions')
        count = names&.size || (seen.grep(Integer).push(0).max + 1)
        from_hashes(in_order(table, States.new(names) { count }, count), names)
      end

      def in_order(table, states, count)
        rows = Array.new(count)
        table.each do |state, row|
          index = states.index(state, 'transitions has')
          refuse "transitions has two rows for #{state.inspect}" if rows[index]
          rows[index] = row
        end
        rows.map { _1 || {} }
      end

      def refuse(message) = raise(InvalidArgumentError, message)
    end

    def initialize(function, states, *arguments)
      @function = function
      @states = states
      @arguments = arguments
    end

    # Stores the chain in `slot`. Returns whatever the chain reads in place.
    def create(slot, engine: Engine.default, borrow: false, **rules)
      Call.open do |call|
        arguments = @arguments.map { _1.is_a?(Packed) ? call.array(_1) : _1 }
        call.invoke(@function, call.use(engine, Engine), *arguments,
                    options(call, borrow, **rules), slot)
      end
      @arguments if borrow
    end

    private

    def options(call, borrow, normalise: false, damping: nil, restart: nil, dangling: nil)
      call.struct(Native::MarkovChainOptions,
                  normalise:, borrow:, **Limits.fields(damping:),
                  **call.names(state: @states.names),
                  restart: call.array(restart && @states.weights(restart, 'restart')),
                  dangling: Enum::DANGLING.code(dangling))
    end
  end
  private_constant :ChainSource
end
