# frozen_string_literal: true

module Markov
  # Options for which the C API reads 0 as "the default", which is nil here.
  module Limits
    # A count of 0 is refused. A real 0 keeps its meaning by becoming the least positive number.
    def self.fields(**limits)
      limits.to_h do |name, value|
        next [name, value] unless value in 0
        next [name, Float::MIN] if name in :tolerance | :variance_floor

        raise InvalidArgumentError, "#{name} is 0, but must be at least 1, or nil for the default"
      end
    end
  end
  private_constant :Limits
end
