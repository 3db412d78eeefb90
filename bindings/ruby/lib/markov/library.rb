# frozen_string_literal: true

module Markov
  # Finds the native library.
  module Library
    # $MARKOV_LIBRARY, else the gem's own copy.
    def self.path
      named = ENV.fetch('MARKOV_LIBRARY', '')
      return File.expand_path(named) unless named.empty?

      own = File.join(__dir__, 'libmarkov.so')
      return own if File.exist?(own)

      raise LoadError, "#{own} is missing: install the built gem, or set MARKOV_LIBRARY"
    end
  end
  private_constant :Library
end
