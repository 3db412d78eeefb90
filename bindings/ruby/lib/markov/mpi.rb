# frozen_string_literal: true

module Markov
  # libmarkov_mpi, which is loaded only when it is asked for.
  module Mpi
    NAME = 'libmarkov_mpi.so.0'

    class << self
      # Stores the executor of a Fortran handle's communicator, or else of the world, in `slot`.
      def connect(communicator, slot)
        status = if communicator
                   function('markov_mpi_executor_from_fortran', :int64, :pointer)
                     .call(Call.integer(communicator, 'communicator'), slot)
                 else
                   function('markov_mpi_executor_world', :pointer).call(slot)
                 end
        Status.error(status)&.then { raise _1 }
      end

      private

      def function(name, *parameters)
        @library ||= open_library
        address = @library.find_function(name) or raise UnsupportedError, "#{path} has no #{name}"
        FFI::Function.new(:int, parameters, address, blocking: true)
      end

      def path
        named = ENV.fetch('MARKOV_MPI_LIBRARY', '')
        return File.expand_path(named) unless named.empty?

        beside = File.join(File.dirname(File.realpath(Library.path)), NAME)
        File.exist?(beside) ? beside : NAME
      end

      def open_library
        FFI::DynamicLibrary.open(path, FFI::DynamicLibrary::RTLD_NOW).tap { check_core(_1) }
      rescue LoadError => e
        raise UnsupportedError,
              "cannot load libmarkov_mpi: #{e.message}. Build libmarkov where MPI is installed, " \
              'then install it or set MARKOV_MPI_LIBRARY to its libmarkov_mpi.so'
      end

      # A second core would have its own errors, and perhaps another layout of the executor.
      def check_core(library)
        cores = [library, *Native.ffi_libraries].map { _1.find_function('markov_version')&.address }
        return if cores.uniq.size == 1

        raise UnsupportedError, "#{path} does not use the libmarkov that is loaded: set " \
                                'MARKOV_LIBRARY and MARKOV_MPI_LIBRARY to those of one build'
      end
    end
  end
  private_constant :Mpi
end
