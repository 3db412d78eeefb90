# frozen_string_literal: true

module Markov
  # What Model and Network share: an engine, and the model file. The class names its C functions in
  # FUNCTIONS, and reads what it needs from a new C object in #describe.
  module Storable
    def self.included(type) = type.extend(Loading)

    # The class methods.
    module Loading
      def load(path, engine: Engine.default) = read(:load, File.path(path), engine)
      def from_json(json, engine: Engine.default) = read(:from_json, json, engine)
      def _load(json) = from_json(json)

      private

      def function(role) = const_get(:FUNCTIONS).fetch(role)

      def read(role, text, engine)
        allocate.send(:create, engine) do |call, slot|
          call.invoke(function(role), call.use(engine, Engine), text, slot)
        end
      end
    end

    attr_reader :engine

    # Writes JSON. The file is replaced whole or not at all.
    def save(path)
      Call.open { invoke(_1, :save, File.path(path)) }
      self
    end

    def to_json(*)
      Call.open do |call|
        json = FFI::MemoryPointer.new(:pointer)
        invoke(call, :to_json, json)
        +Call.text(json.read_pointer)
      end
    end

    def _dump(_level) = to_json

    private

    def invoke(call, role, argument)
      call.invoke(self.class.send(:function, role), call.use(self, self.class), argument)
    end

    # The block stores the C object in the slot that it is given.
    def create(engine)
      handle = Handle.new(self.class.send(:function, :destroy))
      Call.open { yield _1, handle.slot }
      adopt(handle, engine)
    end

    def adopt(handle, engine)
      @handle = handle
      @engine = engine
      Call.open { describe(_1) }
      self
    end
  end
  private_constant :Storable
end
