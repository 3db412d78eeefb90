# frozen_string_literal: true

module Markov
  # Owns the threads, the OpenCL context and the compiled kernels.
  class Engine
    include Resource

    class << self
      attr_writer :default

      # The engine of every object that is not given one.
      def default
        @default = new if @default.nil? || @default.closed?
        @default
      end
    end

    # `device` is :auto, :cpu, :opencl, "opencl:N" or :reference. The defaults come from
    # $MARKOV_DEVICE and $MARKOV_THREADS. With an `executor`, the ranks on a machine take its GPUs
    # in turn, and divide its cores.
    def initialize(device: nil, precision: :float64, threads: nil, executor: nil)
      @handle = Handle.new(:markov_engine_destroy)
      Call.open do |call|
        options = call.struct(Native::MarkovEngineOptions,
                              device: call.string(device), **Limits.fields(threads:),
                              precision: Enum::PRECISION.code(precision),
                              executor: executor && call.use(executor, Executor))
        call.invoke(:markov_engine_create, options, @handle.slot)
      end
    end

    # Forces choices that the engine would otherwise make, such as `shape: :wide`. The value :auto
    # gives a choice back.
    def set(**settings)
      Call.open do |call|
        settings.each do |name, value|
          call.invoke(:markov_engine_set, call.use(self, Engine), name.to_s, value.to_s)
        end
      end
      self
    end

    # The bytes of OpenCL device memory that the engine and its children hold now.
    def device_memory
      bytes = FFI::MemoryPointer.new(:int64)
      Call.open { _1.invoke(:markov_engine_device_memory, _1.use(self, Engine), bytes) }
      bytes.read_int64
    end

    def inspect = "#<#{self.class}#{' closed' if closed?}>"
  end
end
