using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace LibMarkov.Native;

/// <summary>Holds the arguments and the callbacks of one call until it is disposed.</summary>
internal sealed unsafe class NativeCall(
    IProgress<ProgressInfo>? listener = null, CancellationToken cancellationToken = default)
    : IDisposable
{
    private Action? _release;
    private void* _self;
    private ExceptionDispatchInfo? _callbackError;
    private Func<ProgressInfo, Reply>? _onProgress;
    private Func<TrainBatch, Reply>? _onBatch;
    private bool _stopped;

    public delegate* unmanaged[Cdecl]<void*, markov_progress*, int> Callback =>
        listener is not null || _onProgress is not null || cancellationToken.CanBeCanceled
            ? &OnProgress
            : null;

    public void* UserData => _self is null ? _self = Keep(this) : _self;

    public markov_call_options Options => new() { progress = Callback, user_data = UserData };

    /// <summary>As <see cref="Callback"/>, for a call that <paramref name="onProgress"/> may stop.</summary>
    public delegate* unmanaged[Cdecl]<void*, markov_progress*, int> StoppingCallback(
        Func<ProgressInfo, Reply>? onProgress)
    {
        _onProgress = onProgress;
        return Callback;
    }

    /// <summary>Shares <see cref="UserData"/> with the progress callback; null for null.</summary>
    public delegate* unmanaged[Cdecl]<void*, markov_train_batch*, int> BatchCallback(
        Func<TrainBatch, Reply>? onBatch)
    {
        _onBatch = onBatch;
        return onBatch is not null ? &OnBatch : null;
    }

    /// <summary>Throws what a callback threw, else what the status stands for.</summary>
    public void Check(markov_status status)
    {
        _callbackError?.Throw();
        MarkovException.ThrowIfFailed(status, cancellationToken);
    }

    /// <summary>An exception must not unwind through the C library, so it waits for Check.</summary>
    public void Defer(Exception error) => _callbackError ??= ExceptionDispatchInfo.Capture(error);

    /// <summary>A GCHandle to pass as a callback's user data.</summary>
    public void* Keep(object target)
    {
        GCHandle handle = GCHandle.Alloc(target);
        _release += () => handle.Free();
        return (void*)GCHandle.ToIntPtr(handle);
    }

    /// <summary>Null for null, and a real address for an empty array.</summary>
    public T* Pin<T>(T[]? values) where T : unmanaged => values is null ? null : (T*)Address(values);

    /// <summary>Describes an array of any rank; null for null.</summary>
    public markov_array* PinArray(Array? values) =>
        values is null ? null : Pin([ArrayLayout.Of(values, nameof(values)) with { data = Address(values) }]);

    public void* Use(NativeHandle? handle)
    {
        _release += handle?.Retain();
        return (void*)(handle?.DangerousGetHandle() ?? 0);
    }

    public byte* Text(string? text, [CallerArgumentExpression(nameof(text))] string name = "")
    {
        if (text is not null && text.Contains('\0'))
        {
            throw new ArgumentException("The text holds a NUL character.", name);
        }
        return text is null ? null : Pin(Encoding.UTF8.GetBytes(text + '\0'));
    }

    public byte** Texts(
        IReadOnlyList<string>? texts, [CallerArgumentExpression(nameof(texts))] string name = "") =>
        (byte**)Pin(texts?.Select(text => (nint)Text(text, name)).ToArray());

    public markov_parameter* Parameters(IReadOnlyDictionary<string, Array>? parameters) =>
        Pin(parameters?.Select(entry => Parameter(entry.Key, entry.Value)).ToArray());

    public markov_array* Describe(
        Array? values, [CallerArgumentExpression(nameof(values))] string name = "") =>
        values is null ? null : Pin([Parameter(name, values).values]);

    /// <summary>The input, or a copy of it if the library could overwrite it while reading.</summary>
    public markov_array Apart(markov_array input, markov_array output)
    {
        long bytes = ArrayLayout.Reach(input);
        byte* from = (byte*)input.data, to = (byte*)output.data;
        if (from < to + ArrayLayout.Reach(output) && to < from + bytes)
        {
            input.data = Pin(new long[(bytes / sizeof(long)) + 1]);
            Buffer.MemoryCopy(from, input.data, bytes, bytes);
        }
        return input;
    }

    public void Dispose()
    {
        _release?.Invoke();
        _release = null;
    }

    private markov_parameter Parameter(string name, Array values)
    {
        Array rectangular = ArrayLayout.Rectangular(values, name);
        markov_array layout = ArrayLayout.Of(rectangular, name);
        layout.data = Address(rectangular);
        return new() { name = Text(name), values = layout };
    }

    private void* Address(Array values)
    {
        GCHandle pin = GCHandle.Alloc(values, GCHandleType.Pinned);
        _release += () => pin.Free();
        return (void*)pin.AddrOfPinnedObject();
    }

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    private static int OnProgress(void* userData, markov_progress* progress) => Answer(userData, call =>
        call.Hear(new(progress->fraction, progress->round, progress->log_likelihood)));

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    private static int OnBatch(void* userData, markov_train_batch* batch) => Answer(userData, call =>
        call._onBatch!(new(batch->epoch, batch->batch, batch->batches, batch->loss, batch->seconds)));

    private static int Answer(void* userData, Func<NativeCall, Reply> ask) =>
        (int)((NativeCall)GCHandle.FromIntPtr((nint)userData).Target!).Answer(ask);

    /// <summary>A stop stands for the rest of the call, unless that is cancelled.</summary>
    private markov_reply Answer(Func<NativeCall, Reply> ask)
    {
        try
        {
            _stopped |= ask(this) == Reply.Stop;
        }
        catch (Exception error)
        {
            Defer(error);
        }
        return _callbackError is not null || cancellationToken.IsCancellationRequested
            ? markov_reply.MARKOV_REPLY_CANCEL
            : _stopped ? markov_reply.MARKOV_REPLY_STOP : markov_reply.MARKOV_REPLY_CONTINUE;
    }

    private Reply Hear(ProgressInfo progress)
    {
        listener?.Report(progress);
        return _onProgress?.Invoke(progress) ?? Reply.Continue;
    }
}
