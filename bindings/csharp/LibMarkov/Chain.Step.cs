using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

public sealed unsafe partial class Chain
{
    /// <summary>Advances a vector of weights, which keeps its total.</summary>
    /// <inheritdoc cref="StepInto" path="/param[@name!='result']"/>
    public double[] Step(
        ReadOnlySpan<double> start, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        double[] result = new double[start.Length];
        StepInto(start, result, steps, progress, cancellationToken);
        return result;
    }

    /// <inheritdoc cref="Step(ReadOnlySpan{double}, long, IProgress{ProgressInfo}?, CancellationToken)"/>
    public double[] Step(
        double[] start, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default) =>
        Step((StateWeights)start, steps, progress, cancellationToken);

    /// <summary>Advances one state, or weights by state.</summary>
    /// <inheritdoc cref="StepInto" path="/param[@name!='result']"/>
    public double[] Step(
        StateWeights start, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(start);
        double[] result = new double[States];
        StepInto(start.ToVector(_space, nameof(start)), result, steps, progress, cancellationToken);
        return result;
    }

    /// <summary>Advances each row of a matrix of weights.</summary>
    /// <inheritdoc cref="StepInto" path="/param[@name!='result']"/>
    public double[,] Step(
        double[,] start, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(start);
        double[,] result = new double[start.GetLength(0), start.GetLength(1)];
        StepInto(start, result, steps, progress, cancellationToken);
        return result;
    }

    /// <summary>Advances a vector, or each row of a matrix, into the caller's memory.</summary>
    /// <param name="start">Non-negative weights, one for each state.</param>
    /// <param name="result">Shaped like the start, and may be the same memory.</param>
    /// <param name="steps">The exact number of transitions.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Report StepInto(
        ArrayView start, OutputView result, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        var report = new markov_report();
        fixed (byte* from = start, to = result.View)
        {
            markov_array input = start.At(from), output = result.View.At(to);
            call.Check(markov_step(_handle, &input, steps, &options, &output, &report));
        }
        return Report.From(report);
    }
}
