# frozen_string_literal: true

module Markov
  # Builds the arguments of C calls, and keeps everything that they point to alive meanwhile.
  class Call
    INTEGERS = [FFI::Type::INT32, FFI::Type::INT64, FFI::Type::UINT64].freeze

    # With an `executor`, a block that fails before #agree or #run fails on all its ranks.
    def self.open(progress = nil, executor = nil)
      call = new(progress)
      executor ? call.among(executor) { yield call } : yield(call)
    ensure
      call&.finish
    end

    # ruby-ffi would truncate a Float.
    def self.integer(value, name)
      return value if value.is_a?(Integer) && value.bit_length <= 64

      raise InvalidArgumentError, "#{name} is #{value.inspect}, but must be a 64-bit Integer"
    end

    # For a flag that is true by default, and so when it is nil.
    def self.wanted?(flag) = flag != false

    def self.text(pointer) = pointer.read_string.force_encoding(Encoding::UTF_8).freeze

    def self.texts(pointer, count)
      pointer.get_array_of_pointer(0, count).map { text(_1) }.freeze unless count.zero?
    end

    # The C object behind the executor, if there is one.
    attr_reader :executor

    def initialize(progress)
      @progress = progress
      @kept = []
      @handles = []
    end

    def finish = @handles.each(&:release)

    def among(executor, &)
      @executor = use(executor, Executor)
      @agreement = Agreement.new(@executor)
      @agreement.guard(&)
    end

    def agree = @agreement.ready&.then { raise _1 }

    # Calls a function that has no progress callback.
    def invoke(function, *arguments) = Status.attempt(function, arguments)&.then { raise _1 }

    # Calls a function whose arguments include #options.
    def run(function, *arguments)
      error = @worker.run { @agreement&.ready || Status.attempt(function, arguments) }
      raise error if error
    end

    # The C object behind a Resource.
    def use(resource, type)
      unless resource.is_a?(type)
        raise InvalidArgumentError, "expected a #{type}, but got #{resource.inspect}"
      end

      handle = resource.send(:handle)
      pointer = handle.acquire or raise ClosedError, "this #{type} is closed"
      @handles << handle
      pointer
    end

    # A struct with its size and `fields` set. A field that is nil or false keeps its default.
    def struct(type, **fields)
      struct = keep(type.new)
      struct[:struct_size] = type.size
      fields.each { |name, value| assign(struct, name, value) if value }
      struct
    end

    def options(type = Native::MarkovCallOptions, subject = nil, **fields)
      @worker = Worker.new(@progress, subject)
      struct(type, **@worker.options, **fields)
    end

    def array(packed, into = Native::MarkovArray.new)
      packed && keep(packed).send(:describe, keep(into))
    end

    def string(text)
      return if text.nil?

      utf8 = text.to_s.encode(Encoding::UTF_8)
      raise InvalidArgumentError, "#{utf8.inspect} holds a null byte" if utf8.include?("\0")

      keep(FFI::MemoryPointer.from_string(utf8))
    end

    # One string of the names with commas between them; nil if there are none.
    def list(names) = Array(names).then { string(_1.join(',')) unless _1.empty? }

    # The fields for the lengths of sequences.
    def lengths(lengths)
      return {} unless lengths

      list = Array(lengths).each_with_index.map { |n, index| Call.integer(n, "lengths[#{index}]") }
      memory = FFI::MemoryPointer.new(:int64, list.size).put_array_of_int64(0, list)
      { lengths: keep(memory), sequences: list.size }
    end

    # The fields for lists of names: `state: names` gives state_names and state_name_count.
    def names(**lists)
      lists.transform_values { Array(_1) }.flat_map do |what, list|
        [[:"#{what}_names", strings(list)], [:"#{what}_name_count", list.size]]
      end.to_h
    end

    # An array of markov_parameter, from a Hash of names and arrays.
    def parameters(arrays)
      return if arrays.empty?

      memory = keep(FFI::MemoryPointer.new(Native::MarkovParameter, arrays.size))
      arrays.each_with_index do |(name, values), index|
        parameter = Native::MarkovParameter.new(memory[index])
        parameter[:name] = string(name)
        array(Nested.pack(values, name), parameter[:values])
      end
      memory
    end

    private

    def keep(object) = object.tap { @kept << object }

    def assign(struct, name, value)
      value = 1 if value in true
      Call.integer(value, name) if INTEGERS.include?(struct.layout[name].type)
      struct[name] = value
    rescue RangeError, TypeError
      raise InvalidArgumentError, "#{name} cannot be #{value.inspect}"
    end

    def strings(texts)
      return if texts.empty?

      pointers = texts.map { string(_1) }
      keep(FFI::MemoryPointer.new(:pointer, pointers.size).put_array_of_pointer(0, pointers))
    end
  end
  private_constant :Call
end
