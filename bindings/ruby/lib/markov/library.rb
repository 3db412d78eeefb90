# frozen_string_literal: true

module Markov
  # Finds the native library.
  module Library
    # $MARKOV_LIBRARY, else the copy that was built when the gem was installed.
    def self.path
      named = ENV.fetch('MARKOV_LIBRARY', '')
      return named unless named.empty?

      own = $LOAD_PATH.resolve_feature_path('markov/libmarkov.so')
      raise LoadError, 'libmarkov.so is not built: install the gem, or set MARKOV_LIBRARY' unless own

      own.last
    end
  end
  private_constant :Library
end
