using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>A copy of some observations that is checked once and stays on the device.</summary>
public sealed unsafe class Data : IDisposable
{
    /// <summary>Copies the observations.</summary>
    /// <param name="observations">The values, with any lengths and missing code.</param>
    /// <param name="engine">Null means <see cref="Engine.Default"/>.</param>
    public Data(Observations observations, Engine? engine = null)
    {
        EngineHandle = (engine ?? Engine.Default).Handle;
        using var call = new NativeCall();
        call.Use(EngineHandle);
        fixed (byte* values = observations.Values)
        {
            markov_observations input = observations.At(values, call);
            call.Check(markov_data_create(EngineHandle, &input, out markov_data handle));
            Handle = handle;
        }
        Handle.AfterDestroy(EngineHandle.Retain());
        var info = new markov_data_info();
        call.Check(markov_data_describe(Handle, &info));
        (Rows, Columns, Sequences) = (info.rows, info.columns, info.sequences);
        Covariates = info.covariates;
        Handle.Weigh(Rows * (Columns + Covariates) * sizeof(double));
    }

    /// <summary>The steps of all sequences together.</summary>
    public long Rows { get; }

    /// <summary>The features of each step.</summary>
    public long Columns { get; }

    /// <summary>The number of sequences.</summary>
    public long Sequences { get; }

    /// <summary>The covariates of each step.</summary>
    public long Covariates { get; }

    internal markov_data Handle { get; }

    internal markov_engine EngineHandle { get; }

    /// <summary>Releases the copy, once any calls that use it have returned.</summary>
    public void Dispose() => Handle.Dispose();
}
