# frozen_string_literal: true

module Markov
  # Checks of keywords that arrive in a Hash, where Ruby makes none.
  module Keywords
    def self.check(keywords, known)
      unknown = keywords.keys - known
      raise ArgumentError, "unknown keyword: #{unknown.first.inspect}" unless unknown.empty?
    end

    # Refuses the `names` that shared code takes, but that mean nothing to this call.
    def self.exclude(keywords, *names) = check(keywords, keywords.keys - names)

    def self.check_callable(**optional)
      optional.compact.each do |name, value|
        next if value.respond_to?(:call)

        raise InvalidArgumentError, "#{name} is #{value.inspect}, but must respond to #call"
      end
    end
  end
  private_constant :Keywords
end
