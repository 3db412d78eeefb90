using System.Text;
using static LibMarkov.Native.markov_status;

namespace LibMarkov.Native;

/// <summary>
/// What the ranks tell each other just before a collective call, so that none enters it alone. Each
/// rank speaks once: it is ready, or it has failed. Without an executor it does nothing.
/// </summary>
internal sealed unsafe class Agreement(Executor? executor) : IDisposable
{
    private readonly Action? _release = executor?.Handle.Retain();
    private bool _told;

    /// <summary>Throws the first failure of another rank.</summary>
    public void Ready() => MarkovException.ThrowIfFailed(Tell(MARKOV_OK, ""));

    /// <summary>Does nothing after <see cref="Ready"/>, since the library shares its own errors.</summary>
    public void Fail(Exception error) => Tell(
        StatusOf(error),
        error is MarkovException ? error.Message : $"{error.GetType().Name}: {error.Message}");

    public void Dispose() => _release?.Invoke();

    private static markov_status StatusOf(Exception error) => error switch
    {
        ImpossibleException => MARKOV_ERROR_IMPOSSIBLE,
        UnsupportedException => MARKOV_ERROR_UNSUPPORTED,
        DeviceException => MARKOV_ERROR_DEVICE,
        MarkovOutOfMemoryException or OutOfMemoryException => MARKOV_ERROR_OUT_OF_MEMORY,
        MarkovIOException or IOException => MARKOV_ERROR_IO,
        MarkovFormatException => MARKOV_ERROR_FORMAT,
        OperationCanceledException => MARKOV_ERROR_CANCELLED,
        MarkovException and not InvalidArgumentException => MARKOV_ERROR_INTERNAL,
        _ => MARKOV_ERROR_INVALID_ARGUMENT,
    };

    private markov_status Tell(markov_status status, string message)
    {
        if (executor is null || _told)
        {
            return MARKOV_OK;
        }
        _told = true;
        fixed (byte* text = Encoding.UTF8.GetBytes(message + '\0'))
        {
            return NativeMethods.markov_executor_agree(executor.Handle, (int)status, text);
        }
    }
}
