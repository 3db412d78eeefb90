using LibMarkov.Native;
using static LibMarkov.MarkovException;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>The arithmetic of the recursions. Scores total in float64 under both.</summary>
[System.Diagnostics.CodeAnalysis.SuppressMessage(
    "Naming", "CA1720", Justification = "The members do stand for number types.")]
public enum Precision
{
    /// <summary>Double precision.</summary>
    Float64 = markov_precision.MARKOV_PRECISION_FLOAT64,

    /// <summary>Single precision where its error bounds hold, and double where they do not.</summary>
    Float32 = markov_precision.MARKOV_PRECISION_FLOAT32,
}

/// <summary>One place where work can run.</summary>
/// <param name="Id">What selects it for an engine: "cpu" or "opencl:N".</param>
/// <param name="Name">The name of the processor or device.</param>
/// <param name="Kind">"cpu", "gpu" or "accelerator".</param>
/// <param name="ComputeUnits">Its cores or compute units.</param>
/// <param name="MemoryBytes">The size of its memory.</param>
/// <param name="HasFloat64">Whether it has float64, without which an engine refuses it.</param>
public sealed record Device(
    string Id, string Name, string Kind, long ComputeUnits, long MemoryBytes, bool HasFloat64);

/// <summary>
/// Owns the threads, the OpenCL context and the compiled kernels. Chains, models and data keep
/// their engine alive, so objects may be disposed in any order. All may be shared between threads.
/// </summary>
public sealed unsafe class Engine : IDisposable
{
    private static readonly Lazy<Engine> SharedEngine =
        new(() => new Engine { IsDefault = true }, LazyThreadSafetyMode.PublicationOnly);

    private readonly markov_engine _handle;
    private volatile bool _disposed;

    /// <summary>Makes an engine.</summary>
    /// <param name="device">
    /// "auto", "cpu", "opencl", "opencl:N" or "reference". Null means $MARKOV_DEVICE, else "auto".
    /// </param>
    /// <param name="precision">The arithmetic of the recursions.</param>
    /// <param name="threads">Null means $MARKOV_THREADS, else every core.</param>
    /// <param name="executor">Its ranks on a machine take the GPUs in turn, and divide the cores.</param>
    /// <exception cref="DeviceException">The named device is absent.</exception>
    public Engine(
        string? device = null, Precision precision = Precision.Float64, int? threads = null,
        Executor? executor = null)
    {
        using var call = new NativeCall();
        var options = new markov_engine_options
        {
            device = call.Text(device),
            precision = (int)precision,
            threads = Option.NonZero(threads),
            executor = call.Use(executor?.Handle),
        };
        call.Check(markov_engine_create(&options, out _handle));
    }

    /// <summary>The engine of objects that are given none. Disposing it does nothing.</summary>
    public static Engine Default => SharedEngine.Value;

    /// <summary>The native library's version, as "major.minor.patch".</summary>
    public static string Version => NativeText.Read(markov_version());

    /// <summary>The bytes of OpenCL device memory that the engine and its children hold.</summary>
    public long DeviceMemory
    {
        get
        {
            long bytes;
            ThrowIfFailed(markov_engine_device_memory(Handle, &bytes));
            return bytes;
        }
    }

    internal markov_engine Handle
    {
        get
        {
            ObjectDisposedException.ThrowIf(_disposed, this);
            return _handle;
        }
    }

    internal bool IsDefault { get; init; }

    /// <summary>Lists the CPU, then the OpenCL devices, the strongest first.</summary>
    public static IReadOnlyList<Device> Devices()
    {
        long count;
        ThrowIfFailed(markov_device_count(&count));
        return [.. Enumerable.Range(0, (int)count).Select(Describe)];
    }

    /// <summary>Forces a choice that the engine would otherwise make, for diagnosis.</summary>
    /// <param name="name">
    /// "instruction_set", "shape", "chunk_length", "band_states", "warm_up" or "device_memory".
    /// </param>
    /// <param name="value">The choice, or "auto" to give it back.</param>
    public void Set(string name, string value)
    {
        using var call = new NativeCall();
        call.Check(markov_engine_set(Handle, call.Text(name), call.Text(value)));
    }

    /// <summary>Releases the engine once its children are gone too.</summary>
    public void Dispose()
    {
        if (!IsDefault)
        {
            _disposed = true;
            _handle.Dispose();
        }
    }

    private static Device Describe(int index)
    {
        var info = new markov_device_info();
        ThrowIfFailed(markov_device_describe(index, &info));
        return new(
            NativeText.Read(info.id), NativeText.Read(info.name), NativeText.Read(info.kind),
            info.compute_units, info.memory_bytes, info.has_float64 != 0);
    }
}
