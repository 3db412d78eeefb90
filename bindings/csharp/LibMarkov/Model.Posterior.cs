using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>A path with each sequence's part in turn, and the rank that all the parts share.</summary>
/// <param name="Path">The state at each step; -1 in a sequence with too few possible paths.</param>
/// <param name="LogProbabilities">Each part's, jointly with its observations.</param>
public sealed record RankedPath(int[] Path, double[] LogProbabilities);

/// <summary>The most probable paths. The inherited figures are those of the first.</summary>
public sealed record BestPaths : PathProbability
{
    internal BestPaths(Score first, RankedPath[] paths)
        : base(first.LogLikelihood, first.Scores, first.ImpossibleSteps, first.Report) => Paths = paths;

    /// <summary>The best first.</summary>
    public IReadOnlyList<RankedPath> Paths { get; }
}

/// <summary>Paths that were drawn given the observations.</summary>
public sealed record SampledPaths : Score
{
    internal SampledPaths(Score score, int[,] paths) : base(score) => Paths = paths;

    /// <summary>A row for each draw.</summary>
    public int[,] Paths { get; }
}

/// <summary>How often each transition is expected to have been taken.</summary>
public sealed record TransitionCounts : Score
{
    internal TransitionCounts(Score score, Array counts) : base(score) => Counts = counts;

    /// <summary>Shaped like the parameter "transitions".</summary>
    public Array Counts { get; }
}

/// <summary>The log-likelihood's derivative by each log-density.</summary>
public sealed record EmissionGradient : Score
{
    internal EmissionGradient(Score score, double[,] gradient) : base(score) => Gradient = gradient;

    /// <summary>A row for each step and a column for each state.</summary>
    public double[,] Gradient { get; }
}

public sealed unsafe partial class Model
{
    /// <summary>
    /// Gives each sequence's <paramref name="count"/> most probable paths, or all if there are fewer.
    /// The first is that of <see cref="Viterbi"/>. Later ties go by the last state, then the one before.
    /// </summary>
    public BestPaths BestPaths(
        Observations observations, int count, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        Option.AtLeast(count, 1);
        int[,] paths = new int[count, observations.Rows];
        double[,] scores = new double[count, observations.Sequences];
        Score first = Infer(
            (model, input, options, rows, total, each, report) =>
            {
                ArrayView view = ((OutputView)scores).View;
                fixed (byte* pinned = view)
                {
                    markov_array output = view.At(pinned);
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
    public SampledPaths SamplePaths(
        Observations observations, int count = 1, ulong seed = 0, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        Option.AtLeast(count, 1);
        int[,] paths = new int[count, observations.Rows];
        Score score = Infer(
            (model, input, options, rows, total, each, report) =>
                markov_sample_paths(model, input, count, seed, options, rows, total, each, report),
            observations, paths, allowImpossible, progress, cancellationToken);
        return new(score, paths);
    }

    /// <summary>
    /// Gives how often each transition is expected to have been taken, over all sequences, in the
    /// shape of the parameter "transitions".
    /// </summary>
    public TransitionCounts TransitionCounts(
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
    public EmissionGradient EmissionGradient(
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
