using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>A path with each sequence's part in turn, and the rank that all the parts share.</summary>
/// <param name="Path">The state at each step; -1 in a sequence with too few possible paths.</param>
/// <param name="LogProbabilities">Each part's, jointly with its observations.</param>
public sealed record RankedPath(int[] Path, double[] LogProbabilities);

/// <summary>The most probable paths. The inherited figures are those of the first.</summary>
public sealed record PathRanking : PathProbability
{
    internal PathRanking(Likelihood first, RankedPath[] paths)
        : base(first.LogLikelihood, first.Scores, first.ImpossibleSteps, first.Report) => Paths = paths;

    /// <summary>The best first.</summary>
    public IReadOnlyList<RankedPath> Paths { get; }
}

/// <summary>An array that a call worked out, with the likelihood of the observations.</summary>
public sealed record Inferred<T> : Likelihood
{
    internal Inferred(Likelihood likelihood, T values) : base(likelihood) => Values = values;

    /// <summary>As the method that gave it describes.</summary>
    public T Values { get; }
}

public sealed unsafe partial class Model
{
    /// <summary>
    /// Gives each sequence's <paramref name="count"/> most probable paths, or all if there are fewer.
    /// The first is that of <see cref="Viterbi"/>. Later ties go by the last state, then the one before.
    /// </summary>
    public PathRanking BestPaths(
        Observations observations, int count, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(count);
        int[,] paths = new int[count, observations.Rows];
        double[,] scores = new double[count, observations.Sequences];
        Likelihood first = Infer(
            (model, input, options, rows, total, each, report) =>
            {
                ArrayView view = ((OutputView)scores).View;
                fixed (byte* pinned = view)
                {
                    Native.markov_array output = view.At(pinned);
                    return markov_best_paths(
                        model, input, count, options, rows, &output, total, each, report);
                }
            },
            observations, paths, allowImpossible, progress, cancellationToken);
        return new(first,
        [
            .. Enumerable.Range(0, count).Select(rank => new RankedPath(Row(paths, rank), Row(scores, rank)))
                .TakeWhile(ranked => ranked.LogProbabilities.Any(double.IsFinite)),
        ]);
    }

    /// <summary>Draws independent paths given the observations, with a row for each.</summary>
    public Inferred<int[,]> SamplePaths(
        Observations observations, int count = 1, ulong seed = 0, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(count);
        int[,] paths = new int[count, observations.Rows];
        Likelihood likelihood = Infer(
            (model, input, options, rows, total, each, report) =>
                markov_sample_paths(model, input, count, seed, options, rows, total, each, report),
            observations, paths, allowImpossible, progress, cancellationToken);
        return new(likelihood, paths);
    }

    /// <summary>
    /// Gives how often each transition is expected to have been taken, over all sequences, in the
    /// shape of the parameter "transitions".
    /// </summary>
    public Inferred<Array> TransitionCounts(
        Observations observations, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        var counts = Array.CreateInstance(typeof(double), ShapeOf("transitions"));
        return new(
            Infer(markov_transition_counts, observations, counts, false, progress, cancellationToken),
            counts);
    }

    /// <summary>
    /// Gives the log-likelihood's derivative by each step's log-density in each state. It is 0 where
    /// a state is impossible, and throughout an impossible sequence.
    /// </summary>
    public Inferred<double[,]> EmissionGradient(
        Observations observations, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        double[,] gradient = new double[observations.Rows, States];
        return new(
            Infer(markov_emission_gradient, observations, gradient, true, progress, cancellationToken),
            gradient);
    }

    private static T[] Row<T>(T[,] table, int row) =>
        [.. Enumerable.Range(0, table.GetLength(1)).Select(column => table[row, column])];
}
