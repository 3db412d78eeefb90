# frozen_string_literal: true

module Markov
  # The base of every error from the library, which carries its message.
  class Error < StandardError; end
  # An argument, a parameter or an observation is not valid.
  class InvalidArgumentError < Error; end
  # A sequence has probability zero under the model.
  class ImpossibleError < Error; end
  # The request is valid, but this build, processor or model cannot serve it.
  class UnsupportedError < Error; end
  # The named device is absent or has failed.
  class DeviceError < Error; end
  # The library could not allocate memory.
  class OutOfMemoryError < Error; end
  # A file could not be read or written.
  class FileError < Error; end
  # A model file or string is broken, or is from a newer release.
  class FormatError < Error; end
  # The call was stopped. An exception from a progress block is raised in its place.
  class CancelledError < Error; end
  # A fault in the library.
  class InternalError < Error; end
  # An object was used after #close.
  class ClosedError < Error; end

  ERRORS = {
    Native::MARKOV_ERROR_INVALID_ARGUMENT => InvalidArgumentError,
    Native::MARKOV_ERROR_IMPOSSIBLE => ImpossibleError,
    Native::MARKOV_ERROR_UNSUPPORTED => UnsupportedError,
    Native::MARKOV_ERROR_DEVICE => DeviceError,
    Native::MARKOV_ERROR_OUT_OF_MEMORY => OutOfMemoryError,
    Native::MARKOV_ERROR_IO => FileError,
    Native::MARKOV_ERROR_FORMAT => FormatError,
    Native::MARKOV_ERROR_CANCELLED => CancelledError,
    Native::MARKOV_ERROR_INTERNAL => InternalError
  }.freeze
  private_constant :ERRORS

  # Turns what a C function returns into an Error, or nil.
  module Status
    def self.attempt(function, arguments) = error(Native.public_send(function, *arguments))

    # The message belongs to the thread that made the call.
    def self.error(status)
      return if status == Native::MARKOV_OK

      ERRORS.fetch(status, Error).new(Native.markov_last_error.force_encoding(Encoding::UTF_8))
    end
  end
  private_constant :Status
end
