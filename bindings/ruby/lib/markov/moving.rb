# frozen_string_literal: true

module Markov
  # Items of varying size. It enumerates an Array for each.
  class Items
    include Enumerable

    # The elements, one item after another, and the number of them in each item.
    attr_reader :values, :lengths

    def initialize(values, lengths)
      @values = values
      @lengths = lengths
      freeze
    end

    def each
      return to_enum { lengths.size } unless block_given?

      elements = values.to_a
      lengths.inject(0) do |start, length|
        yield elements[start, length]
        start + length
      end
      self
    end
  end

  # The methods of an Executor that move values. Arrays travel as float64, and a Packed in its own
  # type. An item is an element or a row; or with `lengths:`, a run of so many elements.
  module Moving
    # The root's `values` on every rank. Those of the other ranks are not read.
    def broadcast(values = nil, root: 0, packed: false)
      own = together { Nested.pack(values, 'values') if checked_root(root) == rank }
      type, shape = broadcast_form(own, root)
      collective(:markov_executor_broadcast) do |call|
        own ||= Packing.output(type, shape)
        [root, call.array(own)]
      end
      return own if packed

      shape.empty? ? own.to_a.first : own.to_a
    end

    # Brings all the items to every rank, or to `root` alone, so that the others get none.
    def gather(values, lengths: nil, root: nil, packed: false)
      move(:markov_executor_gather, part(values), lengths, packed) do |_call, items|
        [root ? checked_root(root) : -1, *items]
      end
    end

    # Repeats each item as often as `copies` says. Of T copies in order, rank r of R gets those
    # from r * T / R up to (r + 1) * T / R.
    def redistribute(values, copies, lengths: nil, packed: false)
      move(:markov_executor_redistribute, part(values), lengths, packed) do |call, items|
        [*items, call.array(Nested.pack(copies, 'copies'))]
      end
    end

    private

    def checked_root(root)
      return root if root.is_a?(Integer) && root.between?(0, ranks - 1)

      raise InvalidArgumentError, "root is #{root.inspect}, but must be from 0 to #{ranks - 1}"
    end

    # The element type and the shape of the root's array.
    def broadcast_form(own, root)
      numbers = own ? [Packing.code(own.type), own.shape.size, *own.shape] : []
      form = Packed.new(numbers.pack('q*').ljust(8 * (2 + Native::MARKOV_MAX_RANK), "\0"),
                        type: :int64)
      collective(:markov_executor_broadcast) { [root, _1.array(form)] }
      code, axes, *extents = form.to_a
      [Packing.type(code), extents.first(axes)]
    end

    def move(function, own, lengths, packed)
      handle = Handle.new(:markov_items_destroy)
      collective(function) do |call|
        items = [own, lengths && Nested.pack(lengths, 'lengths')].map { call.array(_1) }
        [*yield(call, items), handle.slot]
      end
      values, sizes = receive(handle.slot.read_pointer)
      values = values.to_a unless packed
      lengths ? Items.new(values, sizes.to_a) : values
    ensure
      handle&.close
    end

    def receive(items)
      Call.open do |call|
        info = call.struct(Native::MarkovItemsInfo)
        call.invoke(:markov_items_describe, items, info)
        [info[:values], info[:lengths]].map do |array|
          Packing.copy(array[:data], Packing.type(array[:type]), array[:shape].first(array[:rank]))
        end
      end
    end
  end
  private_constant :Moving
end
