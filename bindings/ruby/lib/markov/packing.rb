# frozen_string_literal: true

module Markov
  # Makes a Packed for the library's results.
  module Packing
    TYPES = %i[float64 float32 int64 int32 int16 int8 uint8].freeze

    # Zeros for the library to overwrite.
    def self.output(type, shape) = Packed.allocate.tap { _1.send(:reserve, type, shape) }

    # A copy of packed memory of the library's.
    def self.copy(pointer, type, shape) = output(type, shape).tap { _1.send(:fill, pointer) }

    # An element type as a markov_type, and back.
    def self.code(type) = Native.const_get("MARKOV_#{type.upcase}")
    def self.type(code) = TYPES.find { code(_1) == code }
  end
  private_constant :Packing
end
