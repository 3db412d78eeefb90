# frozen_string_literal: true

module Markov
  # Turns the states of a chain, given by number or by name, into the library's arrays, and back.
  # `what` names an argument in messages.
  class States
    attr_reader :names

    # The block gives the number of states, which only weights need, and only without names.
    def initialize(names, &count)
      @names = Array(names).map { -_1.to_s }.then { _1.freeze unless _1.empty? }
      @count = count
    end

    def label(index) = names ? names[index] : index
    def labels(indices) = names ? indices.map { names[_1] } : indices

    # Replaces the names in a vector with numbers. The rest is for the library to check.
    def numbers(states, what)
      return states unless states.is_a?(Enumerable)

      states.each_with_index.map do |state, place|
        next state unless state in String | Symbol

        codes[state.to_s] || refuse(state, "#{what}[#{place}] is")
      end
    end

    # A vector of states, or one.
    def list(states, what)
      Nested.pack(numbers(one?(states) ? [states] : states, what), what)
    end

    # One state, a Hash from states to weights, a weight for each state, or rows of those weights.
    def weights(value, what)
      value = { value => 1 } if one?(value)
      return Nested.pack(value, what) unless value.is_a?(Hash)

      vector = Array.new(count, 0)
      value.each do |state, weight|
        vector[index(state, "#{what} has")] += Nested.real(weight, "#{what}[#{state.inspect}]")
      end
      Nested.pack(vector, what)
    end

    def index(state, subject)
      found = state.is_a?(Integer) ? state : (codes[state.to_s] if state in String | Symbol)
      found&.between?(0, count - 1) ? found : refuse(state, subject)
    end

    private

    def count = names&.size || (@counted ||= @count.call)
    def codes = @codes ||= (names || []).each_with_index.to_h

    # A binary String holds packed numbers.
    def one?(value)
      value.is_a?(String) ? value.encoding != Encoding::BINARY : (value in Integer | Symbol)
    end

    def refuse(state, subject)
      problem = names || state.is_a?(Integer) ? 'which is no state' : 'but the states have no names'
      raise InvalidArgumentError, "#{subject} #{state.inspect}, #{problem}"
    end
  end
  private_constant :States
end
