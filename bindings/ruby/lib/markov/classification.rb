# frozen_string_literal: true

module Markov
  # A chain's communicating classes, the closed ones first. `class_of`, `kinds` and `periods` have
  # an entry for each state.
  Structure = Record.define(:classes, :closed_classes, :transient_states, :absorbing_states,
                            :periodic, :class_of, :kinds, :periods)

  # What follows from a Structure's classes.
  class Structure
    def irreducible? = classes.size == 1
    def recurrent_states = closed_classes.flatten
  end

  # A Chain's communicating classes.
  module Classification
    def classify(&)
      vectors = Array.new(3) { Packing.output(:int32, [states]) }
      counts = count_classes(*vectors, &)
      class_of, codes, periods = vectors.map(&:to_a)
      kinds = codes.map { Enum::STATE_KIND.symbol(_1) }
      classes = members(class_of, counts[:classes])
      Structure.new(classes:, closed_classes: classes.first(counts[:closed_classes]),
                    **states_by_kind(kinds, counts), periodic: !counts[:periodic].zero?,
                    class_of:, kinds:, periods:)
    end

    private

    def count_classes(*vectors, &progress)
      Call.open(progress) do |call|
        counts = call.struct(Native::MarkovStructureReport)
        outputs = vectors.map { call.array(_1) }
        call.run(:markov_classify, call.use(self, Chain), call.options, *outputs, counts)
        counts
      end
    end

    # Each state's class, and the states of each closed class.
    def closed_classes
      vector = Packing.output(:int32, [states])
      count = count_classes(vector, nil, nil)[:closed_classes]
      vector.to_a.then { [_1, members(_1, count)] }
    end

    # The states of each of the first `count` classes.
    def members(class_of, count)
      classes = Array.new(count) { [] }
      class_of.each_with_index { |number, state| classes[number]&.push(@space.label(state)) }
      classes
    end

    def states_by_kind(kinds, counts)
      { transient_states: :transient, absorbing_states: :absorbing }.to_h do |field, kind|
        found = kinds.each_index.lazy.select { kinds[_1] == kind }
        [field, @space.labels(found.first(counts[field]))]
      end
    end
  end
  private_constant :Classification
end
