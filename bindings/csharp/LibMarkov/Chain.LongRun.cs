using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>The stationary distribution of each closed class.</summary>
public sealed record Stationary : Solution
{
    internal Stationary(Solution solution, double[] combined, int[][] closedClasses)
        : base(solution) => (Combined, ClosedClasses) = (combined, closedClasses);

    /// <summary>All of them in one vector, since no two share a state.</summary>
    public double[] Combined { get; }

    /// <summary>The states of each closed class.</summary>
    public int[][] ClosedClasses { get; }

    /// <summary>A vector over all states for each closed class, made as it is asked for.</summary>
    public IEnumerable<double[]> Distributions => ClosedClasses.Select(states =>
    {
        double[] distribution = new double[Combined.Length];
        Array.ForEach(states, state => distribution[state] = Combined[state]);
        return distribution;
    });
}

/// <summary>Whether a chain is in detailed balance.</summary>
/// <param name="Reversible">Whether the imbalance is within the tolerance.</param>
/// <param name="Imbalance">
/// The largest difference between the stationary flows in the two directions between two states, as
/// a share of the larger.
/// </param>
/// <param name="Source">The state that the larger of those flows leaves; null if they are equal.</param>
/// <param name="Target">The state that it enters.</param>
public sealed record Balance(bool Reversible, double Imbalance, int? Source, int? Target);

public sealed unsafe partial class Chain
{
    private delegate markov_status Solver(
        NativeCall call, markov_converge_options* options, markov_converge_report* outcome,
        markov_report* report);

    /// <summary>Finds the long-run distribution, which is the limit whenever there is one.</summary>
    /// <param name="start">Null means the uniform distribution.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Convergence Converge(
        StateWeights? start = null, ConvergeOptions? options = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        Array? weights = start?.ToVector(_space, nameof(start));
        double[] distribution = new double[States];
        Solution solution = Solve(
            (call, given, outcome, report) => markov_converge(
                _handle, call.Describe(weights, nameof(start)), given, call.PinArray(distribution),
                outcome, report),
            options, progress, cancellationToken);
        return new(solution, distribution);
    }

    /// <summary>Finds the stationary distribution of each closed class.</summary>
    /// <inheritdoc cref="Converge" path="/param[@name!='start']"/>
    public Stationary Stationary(
        ConvergeOptions? options = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        double[] combined = new double[States];
        Solution solution = Solve(
            (call, given, outcome, report) =>
                markov_stationary(_handle, given, call.PinArray(combined), outcome, report),
            options, progress, cancellationToken);
        return new(solution, combined, ClosedClasses(cancellationToken));
    }

    /// <summary>Tests detailed balance in every closed class.</summary>
    /// <param name="tolerance">The largest imbalance that passes. Null means 1e-9.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Balance Reversibility(
        double? tolerance = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        var balance = new markov_balance_report();
        call.Check(markov_reversibility(_handle, Option.MayVanish(tolerance), &options, &balance));
        return new(
            balance.reversible != 0, balance.imbalance, balance.source < 0 ? null : (int)balance.source,
            balance.target < 0 ? null : (int)balance.target);
    }

    private static Solution Solve(
        Solver solver, ConvergeOptions? options, IProgress<ProgressInfo>? progress,
        CancellationToken cancellationToken)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_converge_options given = (options ?? new()).ToNative(call);
        var outcome = new markov_converge_report();
        var report = new markov_report();
        call.Check(solver(call, &given, &outcome, &report));
        return Solution.From(outcome, report);
    }
}
