using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>What a <see cref="Distribution"/> finds at each value.</summary>
public enum Quantity
{
    /// <summary>-Infinity outside the support. For counts, the log-probability.</summary>
    LogDensity = markov_quantity.MARKOV_QUANTITY_LOG_DENSITY,

    /// <summary>For counts, the probability.</summary>
    Density = markov_quantity.MARKOV_QUANTITY_DENSITY,

    /// <summary>The probability of the value or less.</summary>
    Cdf = markov_quantity.MARKOV_QUANTITY_CDF,

    /// <summary>1 minus that, but accurate in the far upper tail.</summary>
    Survival = markov_quantity.MARKOV_QUANTITY_SURVIVAL,
}

/// <summary>
/// A scalar family over whole arrays. Parameters and values broadcast to the output's shape: last
/// dimensions are aligned, and those that are absent or of extent 1 repeat.
/// </summary>
/// <param name="Family">A model's scalar family, or "uniform".</param>
public sealed unsafe record Distribution(string Family)
{
    /// <summary>Named as in a model; "uniform" has "lows" and "highs".</summary>
    public Dictionary<string, Array> Parameters { get; init; } = [];

    /// <summary>Whose threads do the work. Null means <see cref="Engine.Default"/>.</summary>
    public Engine? Engine { get; init; }

    /// <inheritdoc cref="Quantity.LogDensity"/>
    public double[] LogDensity(
        ReadOnlySpan<double> values, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default) =>
        Evaluate(Quantity.LogDensity, values, progress, cancellationToken);

    /// <inheritdoc cref="Quantity.Density"/>
    public double[] Density(
        ReadOnlySpan<double> values, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default) =>
        Evaluate(Quantity.Density, values, progress, cancellationToken);

    /// <inheritdoc cref="Quantity.Cdf"/>
    public double[] Cdf(
        ReadOnlySpan<double> values, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default) =>
        Evaluate(Quantity.Cdf, values, progress, cancellationToken);

    /// <inheritdoc cref="Quantity.Survival"/>
    public double[] Survival(
        ReadOnlySpan<double> values, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default) =>
        Evaluate(Quantity.Survival, values, progress, cancellationToken);

    /// <summary>Finds a quantity at each value, into the caller's memory.</summary>
    /// <param name="quantity">What to find.</param>
    /// <param name="values">A result is NaN only where its value is.</param>
    /// <param name="results">May be the same memory as the values.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public void EvaluateInto(
        Quantity quantity, ArrayView values, OutputView results,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        markov_distribution given = ToNative(call);
        fixed (byte* from = values, to = results.View)
        {
            markov_array input = values.At(from), output = results.View.At(to);
            call.Check(markov_distribution_evaluate(
                (Engine ?? Engine.Default).Handle, &given, (int)quantity, &input, &options, &output));
        }
    }

    /// <summary>Draws a vector.</summary>
    public double[] Sample(
        int count, ulong seed = 0, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Option.AtLeast(count, 0);
        double[] draws = new double[count];
        SampleInto(draws, seed, progress, cancellationToken);
        return draws;
    }

    /// <summary>Draws into the caller's memory.</summary>
    /// <param name="draws">May hold integers if the family gives counts.</param>
    /// <param name="seed">With its position and parameters, settles each draw.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public void SampleInto(
        OutputView draws, ulong seed = 0, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        markov_distribution given = ToNative(call);
        fixed (byte* to = draws.View)
        {
            markov_array output = draws.View.At(to);
            call.Check(markov_distribution_sample(
                (Engine ?? Engine.Default).Handle, &given, seed, &options, &output));
        }
    }

    private double[] Evaluate(
        Quantity quantity, ReadOnlySpan<double> values, IProgress<ProgressInfo>? progress,
        CancellationToken cancellationToken)
    {
        double[] results = new double[values.Length];
        EvaluateInto(quantity, values, results, progress, cancellationToken);
        return results;
    }

    private markov_distribution ToNative(NativeCall call) => new()
    {
        family = call.Text(Family),
        parameters = call.Parameters(Parameters),
        parameter_count = Parameters.Count,
    };
}
