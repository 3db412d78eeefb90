# frozen_string_literal: true

module Markov
  # The C constants that share a prefix, as symbols: MARKOV_INITIAL_FREE is :free.
  class Enum
    def initialize(option, prefix)
      @option = option
      @codes = Native.constants.grep(/\A#{prefix}/).to_h do |constant|
        [constant.to_s.delete_prefix(prefix).downcase.to_sym, Native.const_get(constant)]
      end
    end

    # nil stays nil, which leaves an option at its default.
    def code(name)
      return if name.nil?

      @codes.fetch(name.to_s.to_sym) do
        raise InvalidArgumentError,
              "#{@option} is #{name.inspect}, but must be one of #{@codes.keys.sort.inspect}"
      end
    end

    def symbol(code) = @codes.key(code)

    PRECISION = new('precision', 'MARKOV_PRECISION_')
    CONVERGE_METHOD = new('method', 'MARKOV_CONVERGE_')
    DANGLING = new('dangling', 'MARKOV_DANGLING_')
    STATE_KIND = new('kind', 'MARKOV_STATE_')
    INITIAL = new('initial', 'MARKOV_INITIAL_')
    QUANTITY = new('quantity', 'MARKOV_QUANTITY_')
    RESIDUAL = new('kind', 'MARKOV_RESIDUAL_')
  end
  private_constant :Enum
end
