using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>How a chain is estimated from sequences. Null means the default.</summary>
public sealed record EstimateOptions
{
    /// <summary>The default is the number of names, or else one more than the highest state.</summary>
    public int? States { get; init; }

    /// <summary>The default is any names in the sequences, in ordinal order.</summary>
    public IReadOnlyList<string>? StateNames { get; init; }

    /// <summary>Added to every count; in a sparse chain, only to those that were seen.</summary>
    public double PseudoCount { get; init; }

    /// <summary>For a dense chain: a matrix that is also added to the counts.</summary>
    public Array? PseudoCounts { get; init; }

    /// <summary>The level of the confidence intervals. The default is 0.95.</summary>
    public double? Confidence { get; init; }

    /// <summary>The rows from the start of a counted transition to its end. The default is 1.</summary>
    public long? Lag { get; init; }

    /// <summary>Store only the transitions that were seen.</summary>
    public bool Sparse { get; init; }

    internal unsafe markov_estimate_options ToNative(NativeCall call) => new()
    {
        progress = call.Callback,
        user_data = call.UserData,
        pseudo_count = PseudoCount,
        pseudo_counts = call.Describe(PseudoCounts),
        confidence = Option.NonZero(Confidence),
        lag = Option.NonZero(Lag),
        sparse = Sparse ? 1 : 0,
        state_names = call.Texts(StateNames),
        state_name_count = StateNames?.Count ?? 0,
    };
}

/// <summary>What a chain was estimated from.</summary>
/// <param name="Transitions">The transitions that were counted.</param>
/// <param name="LogLikelihood">Their log-probability under the chain.</param>
/// <param name="NeverLeft">The states that none came from. Without pseudo-counts they absorb.</param>
public sealed record EstimateReport(long Transitions, double LogLikelihood, int[] NeverLeft);

public sealed unsafe partial class Chain
{
    /// <summary>Null unless the chain <see cref="IsEstimated"/>.</summary>
    public EstimateReport? EstimateReport { get; private set; }

    /// <summary>Estimates a chain. No transition is counted across sequences, or at a gap.</summary>
    /// <param name="observations">One column of states, with any lengths and missing code.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="engine">Null means that of a <see cref="Data"/>, else the default one.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public static Chain Estimate(
        Observations observations, EstimateOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        markov_engine owner = engine?.Handle ?? observations.Data?.EngineHandle ?? Engine.Default.Handle;
        using var call = new NativeCall(progress, cancellationToken);
        call.Use(owner);
        options ??= new();
        markov_estimate_options given = options.ToNative(call);
        var outcome = new markov_estimate_report();
        fixed (byte* values = observations.Values)
        {
            markov_observations input = observations.At(values, call);
            call.Check(markov_chain_estimate(
                owner, &input, Option.NonZero(options.States), &given, out markov_chain handle, &outcome));
            var chain = new Chain(handle);
            long[] departures = outcome.never_left == 0 ? [] : chain.GetDepartures();
            chain.EstimateReport = new(
                outcome.transitions, outcome.log_likelihood,
                [.. Enumerable.Range(0, departures.Length).Where(state => departures[state] == 0)]);
            return chain;
        }
    }

    /// <summary>Estimates a chain from several sequences of numbered states.</summary>
    public static Chain Estimate(
        int[][] sequences, EstimateOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        int[] joined = [.. sequences.SelectMany(sequence => sequence)];
        return Estimate(
            new Observations(joined, Lengths(sequences)), options, engine, progress, cancellationToken);
    }

    /// <summary>Estimates a chain from a sequence of names. Null is missing.</summary>
    public static Chain Estimate(
        string?[] sequence, EstimateOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Estimate(sequences: [sequence], options, engine, progress, cancellationToken);

    /// <summary>Estimates a chain from several sequences of names. Null is missing.</summary>
    public static Chain Estimate(
        string?[][] sequences, EstimateOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        const int missing = -1;
        options ??= new();
        string?[] names = [.. sequences.SelectMany(sequence => sequence)];
        var states = StateSpace.Named(options.StateNames, names);
        int[] joined = Array.ConvertAll(
            names, name => name is null ? missing : states.Number(name, "a sequence"));
        return Estimate(
            new Observations(joined, Lengths(sequences), missing),
            options with { StateNames = states.Names }, engine, progress, cancellationToken);
    }

    private static IEnumerable<long> Lengths(Array[] sequences) =>
        sequences.Select(sequence => sequence.LongLength);
}
