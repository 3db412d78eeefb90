using LibMarkov.Native;
using static LibMarkov.Native.markov_status;

namespace LibMarkov;

/// <summary>
/// A call failed, and the message is the library's.
/// A cancelled call throws <see cref="OperationCanceledException"/> instead.
/// </summary>
public class MarkovException(string message) : Exception(message)
{
    /// <summary>Must run on the thread that made the call, whose message it reads.</summary>
    internal static unsafe void ThrowIfFailed(markov_status status, CancellationToken token = default)
    {
        if (status == MARKOV_OK)
        {
            return;
        }
        string message = NativeText.Read(NativeMethods.markov_last_error());
        throw status switch
        {
            MARKOV_ERROR_INVALID_ARGUMENT => new InvalidArgumentException(message),
            MARKOV_ERROR_IMPOSSIBLE => new ImpossibleException(message),
            MARKOV_ERROR_UNSUPPORTED => new UnsupportedException(message),
            MARKOV_ERROR_DEVICE => new DeviceException(message),
            MARKOV_ERROR_OUT_OF_MEMORY => new MarkovOutOfMemoryException(message),
            MARKOV_ERROR_IO => new MarkovIOException(message),
            MARKOV_ERROR_FORMAT => new MarkovFormatException(message),
            MARKOV_ERROR_CANCELLED => new OperationCanceledException(message, token),
            MARKOV_ERROR_INTERNAL => new InternalException(message),
            _ => new MarkovException(message),
        };
    }
}

/// <summary>An argument, a parameter or an observation is not valid.</summary>
public sealed class InvalidArgumentException(string message) : MarkovException(message);

/// <summary>A sequence has probability zero under the model.</summary>
public sealed class ImpossibleException(string message) : MarkovException(message);

/// <summary>The request is valid, but this build, processor or model cannot serve it.</summary>
public sealed class UnsupportedException(string message) : MarkovException(message);

/// <summary>The named device is absent or has failed.</summary>
public sealed class DeviceException(string message) : MarkovException(message);

/// <summary>The library ran out of memory, on the host or on the device.</summary>
public sealed class MarkovOutOfMemoryException(string message) : MarkovException(message);

/// <summary>A file could not be read or written.</summary>
public sealed class MarkovIOException(string message) : MarkovException(message);

/// <summary>A model file or string is broken, or is from a newer release.</summary>
public sealed class MarkovFormatException(string message) : MarkovException(message);

/// <summary>A fault in the library.</summary>
public sealed class InternalException(string message) : MarkovException(message);
