# frozen_string_literal: true

module Markov
  # Owns one C object, and destroys it when collected, or when closed and no longer in use.
  class Handle
    # Where a C function stores the new object. The finalizer watches it from the start, so no
    # interrupt can leak one.
    attr_reader :slot

    def self.destroyer(function, slot)
      proc do
        pointer = slot.read_pointer
        slot.write_pointer(nil)
        Native.public_send(function, pointer)
      end
    end

    def initialize(destroy_function)
      @slot = FFI::MemoryPointer.new(:pointer)
      @destroy = Handle.destroyer(destroy_function, @slot)
      @lock = Mutex.new
      @users = 0
      @closed = false
      ObjectSpace.define_finalizer(self, @destroy)
    end

    def closed? = @closed

    # The pointer, which is valid until #release; nil once closed.
    def acquire
      @lock.synchronize do
        next if @closed

        @users += 1
        @slot.read_pointer
      end
    end

    def release = change { @users -= 1 }
    def close = change { @closed = true }

    private

    def change
      @lock.synchronize do
        yield
        @destroy.call if @closed && @users.zero?
      end
    end
  end
  private_constant :Handle

  # What Engine, Executor, Chain, Model and Data share. The garbage collector releases them.
  module Resource
    # Releases the native memory now, or when the calls that are using it end.
    def close
      @handle.close
      nil
    end

    def closed? = @handle.closed?

    private

    attr_reader :handle
  end
  private_constant :Resource
end
