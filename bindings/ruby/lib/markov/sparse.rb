# frozen_string_literal: true

module Markov
  # Sparse transitions are a Hash for each state, from its successors to their probabilities. The
  # library takes and gives them as three vectors.
  module Sparse
    PATTERN = %i[transition_starts transition_targets].freeze

    class << self
      # The parameters, with sparse transitions taken apart.
      def expand(parameters)
        rows = parameters[:transitions]
        return parameters unless rows.is_a?(Array) && rows.any?(Hash)

        sorted = rows.each_with_index.map { |row, from| entries_of(row, from) }
        entries = sorted.flatten(1)
        pattern = PATTERN.zip([starts_of(sorted), entries.map(&:first)]).to_h
        { **parameters, transitions: entries.map(&:last) }
          .merge(pattern) { |name| refuse "#{name} is given, but transitions holds Hashes" }
      end

      # A block turns the targets into the keys.
      def rows(values, starts, targets)
        targets = targets.map(&:to_i)
        entries = (block_given? ? yield(targets) : targets).zip(values)
        starts.map(&:to_i).each_cons(2).map { |first, last| entries[first...last].to_h }
      end

      def starts_of(rows) = rows.each_with_object([0]) { |row, all| all << (all.last + row.size) }

      private

      def entries_of(row, from)
        return row.sort_by(&:first) if row.is_a?(Hash) && row.keys.all?(Integer)

        refuse "transitions[#{from}] is #{row.inspect}, but must be a Hash with Integer keys"
      end

      def refuse(message) = raise(InvalidArgumentError, message)
    end
  end
  private_constant :Sparse
end
