# frozen_string_literal: true

module Markov
  # Turns an argument into a Packed: nested Arrays, a binary String of float64, or one number.
  class Nested
    # `name` is for messages. An entry that is a String or a Symbol is looked up in `symbol_names`.
    def self.pack(value, name, symbol_names = nil)
      case value
      when Packed then value
      when String then from_string(value, name)
      when Numeric then Packed.new([value].pack('d'), shape: [])
      when Enumerable then new(value.to_a, name, symbol_names).pack
      else raise InvalidArgumentError, "#{name} is #{value.inspect}, but must be an Array"
      end
    end

    def self.real(value, name)
      return value.to_f if value.is_a?(Numeric) && value.real?

      raise InvalidArgumentError, "#{name} is #{value.inspect}, but must be a number"
    end

    # The names among a column of entries, sorted; nil if it holds none.
    def self.names_in(values, what = 'observations')
      return unless values.is_a?(Array)

      first = values.lazy.flat_map(&:itself).find(&:itself)
      return unless first in String | Symbol

      values.flatten.compact.uniq.filter_map { name_of(_1, what) }.uniq.sort
    end

    # A number among names would be read as the position of one of them. NaN is missing.
    def self.name_of(entry, what)
      return entry.to_s if entry in String | Symbol
      return if entry.is_a?(Float) && entry.nan?

      raise InvalidArgumentError, "#{what} mix names with #{entry.inspect}"
    end

    def self.from_string(string, name)
      return Packed.new(string) if string.encoding == Encoding::BINARY

      raise InvalidArgumentError,
            "#{name} is text, but must be an Array (try #chars) or a binary String from Array#pack"
    end
    private_class_method :new, :name_of, :from_string

    def initialize(array, name, symbol_names)
      @array = array
      @name = name
      @symbol_names = symbol_names
      @shape = []
      while array.is_a?(Array) && @shape.size < Native::MARKOV_MAX_RANK
        @shape << array.size
        array = array.first
      end
    end

    def pack = Packed.new(bytes(entries), shape: @shape)

    private

    def entries
      (1...@shape.size).inject(@array) do |rows, axis|
        ragged = rows.index { !_1.is_a?(Array) || _1.size != @shape[axis] }
        refuse(ragged, axis, "must be an Array of #{@shape[axis]}, like the first") if ragged
        rows.flatten(1)
      end
    end

    def bytes(entries)
      entries.pack('d*')
    rescue TypeError, RangeError
      entries.each_with_index.map { |entry, index| number(entry, index) }.pack('d*')
    end

    def number(entry, index)
      return Float::NAN if entry.nil?
      return entry if entry.is_a?(Numeric) && entry.real?

      wanted = @symbol_names ? 'one of the symbol names' : 'a number'
      codes[entry] || refuse(index, @shape.size, "is #{entry.inspect}, which is not #{wanted}")
    end

    def codes
      @codes ||= (@symbol_names || []).each_with_index.with_object({}) do |(name, code), table|
        table[name.to_s] = table[name.to_s.to_sym] = code
      end
    end

    # `index` counts through the first `axes` dimensions.
    def refuse(index, axes, problem)
      place = @shape.first(axes).reverse.map do |extent|
        index, position = index.divmod(extent)
        "[#{position}]"
      end
      raise InvalidArgumentError, "#{@name}#{place.reverse.join} #{problem}", cause: nil
    end
  end
  private_constant :Nested
end
