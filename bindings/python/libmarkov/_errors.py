"""An exception for each status of the C API."""

from . import _generated as c


class MarkovError(Exception):
    """The base of the library's exceptions. `status` is the C API's code."""

    status: int = c.MARKOV_ERROR_INTERNAL


class InvalidArgumentError(MarkovError, ValueError):
    """An argument, a parameter or an observation is not valid."""

    status = c.MARKOV_ERROR_INVALID_ARGUMENT


class ImpossibleError(MarkovError, ValueError):
    """A sequence has probability zero under the model."""

    status = c.MARKOV_ERROR_IMPOSSIBLE


class UnsupportedError(MarkovError):
    """The request is valid, but this build, processor or model cannot serve it."""

    status = c.MARKOV_ERROR_UNSUPPORTED


class DeviceError(MarkovError):
    """The named device is absent or has failed."""

    status = c.MARKOV_ERROR_DEVICE


class OutOfMemoryError(MarkovError, MemoryError):
    """The host or the device has too little memory."""

    status = c.MARKOV_ERROR_OUT_OF_MEMORY


class FileError(MarkovError, OSError):
    """A file could not be read or written."""

    status = c.MARKOV_ERROR_IO


class FormatError(MarkovError, ValueError):
    """A model file or string is broken, or is from a newer release."""

    status = c.MARKOV_ERROR_FORMAT


class CancelledError(MarkovError):
    """A callback returned STOP to a call that cannot keep its work, or another rank cancelled."""

    status = c.MARKOV_ERROR_CANCELLED


class InternalError(MarkovError):
    """A fault in the library."""

    status = c.MARKOV_ERROR_INTERNAL


class ConvergenceWarning(RuntimeWarning):
    """An iteration stopped before it reached its tolerance."""


ERRORS = {error.status: error for error in MarkovError.__subclasses__()}
