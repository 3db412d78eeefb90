# frozen_string_literal: true

module Markov
  # The methods of a Model that read its parameters.
  module ModelParameters
    # One parameter, as nested Arrays. Sparse transitions are a Hash for each state.
    def [](name)
      return array(name) unless sparse? && name.to_sym == :transitions

      Sparse.rows(*[name, *Sparse::PATTERN].map { array(_1) })
    end

    def parameters = (@description.shapes.keys - Sparse::PATTERN).to_h { [_1, self[_1]] }
    def sparse? = @description.shapes.key?(:transition_starts)

    private

    def array(name)
      values = Packing.output(:float64, @description.shapes.fetch(name.to_sym, [0]))
      Call.open { _1.invoke(:markov_model_get, _1.use(self, Model), name.to_s, _1.array(values)) }
      values.to_a
    end
  end
  private_constant :ModelParameters
end
