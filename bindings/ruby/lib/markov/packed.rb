# frozen_string_literal: true

module Markov
  # An array in native memory, for data too large to hold as Ruby numbers. It never changes.
  class Packed
    attr_reader :type, :shape, :strides

    # Copies `bytes`, which hold elements of `type` in the machine's byte order. The default `shape`
    # is a vector. `strides` are the bytes between neighbours; the default is row after row.
    def initialize(bytes, type: :float64, shape: nil, strides: nil)
      types = Packing::TYPES
      refuse "type is #{type.inspect}, but must be one of #{types}" unless types.include?(type)
      @type = type
      @shape = (shape || [bytes.bytesize / width]).dup.freeze
      @strides = strides&.dup.freeze
      check_shape
      @strides ? check_strides(bytes.bytesize) : check_size(bytes.bytesize)
      @memory = FFI::MemoryPointer.new(:char, bytes.bytesize, false).put_bytes(0, bytes)
    end

    # The bytes, as for String#unpack.
    def bytes = @memory.get_bytes(0, @memory.size)

    # Nested Arrays. With no dimensions, an Array of the one element.
    def to_a
      return gather(0, 0) if strides && !shape.empty?

      nest(@memory.public_send(:"get_array_of_#{type}", 0, count), shape)
    end

    def inspect = "#<#{self.class} #{type} #{shape}>"

    private

    # Fills in a markov_array.
    def describe(array)
      array[:data] = @memory
      array[:type] = Packing.code(type)
      array[:rank] = shape.size
      array[:shape].to_ptr.put_array_of_int64(0, shape)
      array[:strides].to_ptr.put_array_of_int64(0, strides) if strides
      array
    end

    def reserve(type, shape)
      @type = type
      @shape = shape.dup.freeze
      check_shape
      @memory = FFI::MemoryPointer.new(:char, count * width)
    end

    def fill(pointer)
      @memory.put_bytes(0, pointer.get_bytes(0, @memory.size)) unless count.zero?
    end

    def width = type[/\d+/].to_i / 8
    def count = shape.inject(1, :*)
    def reach = count.zero? ? 0 : shape.zip(strides).sum { |n, stride| (n - 1) * stride } + width
    def refuse(message) = raise(InvalidArgumentError, message)

    def check_shape
      return if shape.size <= Native::MARKOV_MAX_RANK && shape.all? { _1.is_a?(Integer) && _1 >= 0 }

      refuse "shape is #{shape}, but must be at most #{Native::MARKOV_MAX_RANK} " \
             'non-negative Integers'
    end

    def check_size(size)
      return if size == count * width

      refuse "shape #{shape} of #{type} takes #{count * width} bytes, but the string has #{size}"
    end

    def check_strides(size)
      unless strides.size == shape.size && strides.all? { _1.is_a?(Integer) && _1.positive? }
        refuse "strides is #{strides}, but must be #{shape.size} positive Integers"
      end
      refuse "strides #{strides} reach #{reach} bytes, but the string has #{size}" if reach > size
    end

    def gather(axis, offset)
      return @memory.public_send(:"get_#{type}", offset) if axis == shape.size

      Array.new(shape[axis]) { gather(axis + 1, offset + (_1 * strides[axis])) }
    end

    def nest(flat, extents)
      return flat if extents.size <= 1

      rows, *inner = extents
      size = inner.inject(:*)
      Array.new(rows) { nest(flat[_1 * size, size], inner) }
    end
  end
end
