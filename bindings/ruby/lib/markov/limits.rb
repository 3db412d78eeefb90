# frozen_string_literal: true

module Markov
  # Options for which the C API reads 0 as "the default", which is nil here.
  module Limits
    MAY_VANISH = %i[tolerance variance_floor learning_rate momentum running_rate].freeze

    # A 0 that has a meaning becomes the least positive number. Any other 0 is refused.
    def self.fields(**limits)
      limits.to_h do |name, value|
        next [name, value] unless value in 0
        next [name, Float::MIN] if MAY_VANISH.include?(name)

        raise InvalidArgumentError, "#{name} is 0, but must be above 0, or nil for the default"
      end
    end

    # The same for an argument of a function, where nil becomes 0.
    def self.count(value, name) = Call.integer(fields(name => value)[name] || 0, name)
    def self.real(value, name) = Nested.real(fields(name => value)[name] || 0, name)
  end
  private_constant :Limits
end
