using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>Where a chain ends, and when.</summary>
public sealed record Absorption : Solution
{
    internal Absorption(Solution solution, double[,] probabilities, double[] times, int[][] closedClasses)
        : base(solution) => (Probabilities, Times, ClosedClasses) = (probabilities, times, closedClasses);

    /// <summary>A row for each state and a column for each closed class; empty if left out.</summary>
    public double[,] Probabilities { get; }

    /// <summary>From each state, the mean steps until the chain enters a closed class.</summary>
    public double[] Times { get; }

    /// <summary>The states of each closed class.</summary>
    public int[][] ClosedClasses { get; }
}

/// <summary>Whether a chain reaches some targets, and when.</summary>
public sealed record Hitting : Solution
{
    internal Hitting(Solution solution, double[] probabilities, double[] times) : base(solution) =>
        (Probabilities, Times) = (probabilities, times);

    /// <summary>From each state, the probability of reaching one.</summary>
    public double[] Probabilities { get; }

    /// <summary>From each state, the mean steps until then; infinite unless that is certain.</summary>
    public double[] Times { get; }
}

/// <summary>How often a chain is in each state.</summary>
/// <typeparam name="T">A vector, or a matrix with a row for each start.</typeparam>
public sealed record MeanVisits<T> : Solution
{
    internal MeanVisits(Solution solution, T visits) : base(solution) => Visits = visits;

    /// <summary>They include the start, and are infinite in the recurrent states it reaches.</summary>
    public T Visits { get; }
}

public sealed unsafe partial class Chain
{
    /// <summary>Finds the probability of ending in each closed class, and the mean time.</summary>
    /// <param name="probabilities">False leaves them out: with many classes they are large.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Absorption Absorption(
        bool probabilities = true, ConvergeOptions? options = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        int[][] classes = ClosedClasses(cancellationToken);
        double[,]? ends = probabilities ? new double[States, classes.Length] : null;
        double[] times = new double[States];
        Solution solution = Solve(
            (call, given, outcome, report) => markov_absorption(
                _handle, given, call.PinArray(ends), call.PinArray(times), outcome, report),
            options, progress, cancellationToken);
        return new(solution, ends ?? new double[0, 0], times, classes);
    }

    /// <summary>Finds the probability of ever being in a target, and the mean time.</summary>
    /// <param name="targets">The states to reach.</param>
    /// <param name="avoided">States that end the attempt, which gives a committor.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Hitting Hitting(
        IEnumerable<State> targets, IEnumerable<State>? avoided = null, ConvergeOptions? options = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(targets);
        int[]? wanted = _space.Numbers(targets, nameof(targets));
        int[]? unwanted = _space.Numbers(avoided, nameof(avoided));
        double[] probabilities = new double[States], times = new double[States];
        Solution solution = Solve(
            (call, given, outcome, report) => markov_hitting(
                _handle, call.PinArray(wanted), call.PinArray(unwanted), given,
                call.PinArray(probabilities), call.PinArray(times), outcome, report),
            options, progress, cancellationToken);
        return new(solution, probabilities, times);
    }

    /// <summary>Finds the mean visits to each state from a start.</summary>
    public MeanVisits<double[]> Visits(
        StateWeights start, ConvergeOptions? options = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(start);
        double[] visits = new double[States];
        Array weights = start.ToVector(_space, nameof(start));
        return new(CountVisits(weights, visits, options, progress, cancellationToken), visits);
    }

    /// <summary>Finds the mean visits to each state from each row of a matrix of weights.</summary>
    public MeanVisits<double[,]> Visits(
        double[,] start, ConvergeOptions? options = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(start);
        double[,] visits = new double[start.GetLength(0), start.GetLength(1)];
        return new(CountVisits(start, visits, options, progress, cancellationToken), visits);
    }

    /// <summary>
    /// Finds the mean first-passage times, from the row's state to the column's: 0 on the diagonal,
    /// and infinite where arrival is not certain.
    /// </summary>
    public double[,] PassageTimes(
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        double[,] times = new double[States, States];
        call.Check(markov_passage_times(_handle, &options, call.PinArray(times)));
        return times;
    }

    private Solution CountVisits(
        Array start, Array visits, ConvergeOptions? options, IProgress<ProgressInfo>? progress,
        CancellationToken cancellationToken) => Solve(
        (call, given, outcome, report) =>
            markov_visits(_handle, call.Describe(start), given, call.PinArray(visits), outcome, report),
        options, progress, cancellationToken);
}
