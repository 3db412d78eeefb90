using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>How the paths of a chain are drawn.</summary>
public sealed record SimulateOptions
{
    /// <summary>Gives the same paths on every device.</summary>
    public ulong Seed { get; init; }

    /// <summary>Each path draws its first state from this. Null means equal weights.</summary>
    public StateWeights? Start { get; init; }

    /// <summary>In place of a start: each path's first state.</summary>
    public IReadOnlyList<State>? FirstStates { get; init; }
}

public sealed unsafe partial class Chain
{
    /// <summary>Draws one path of <paramref name="length"/> states, the first included.</summary>
    public int[] Simulate(
        int length, SimulateOptions? options = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Option.AtLeast(length, 0);
        int[] path = new int[length];
        SimulateInto(path, options, progress, cancellationToken);
        return path;
    }

    /// <summary>Draws several paths, a row for each.</summary>
    public int[,] SimulateMany(
        int length, int paths, SimulateOptions? options = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Option.AtLeast(length, 0);
        Option.AtLeast(paths, 0);
        int[,] rows = new int[paths, length];
        SimulateInto(rows, options, progress, cancellationToken);
        return rows;
    }

    /// <summary>Draws into the caller's memory: a row for each path, or a vector for one.</summary>
    public void SimulateInto(
        OutputView paths, SimulateOptions? options = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        options ??= new();
        var given = new markov_simulate_options
        {
            progress = call.Callback,
            user_data = call.UserData,
            seed = options.Seed,
            start = call.Describe(options.Start?.ToVector(_space, "start"), nameof(options.Start)),
            first_states = call.PinArray(_space.Numbers(options.FirstStates, "first_states")),
        };
        fixed (byte* pinned = paths.View)
        {
            markov_array output = paths.View.At(pinned);
            call.Check(markov_simulate(_handle, &given, &output));
        }
    }
}
