using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>How a normalisation went.</summary>
/// <param name="Seconds">The arithmetic's time, without checks and copies to and from the device.</param>
/// <param name="Report">What ran.</param>
public sealed record NormReport(double Seconds, Report Report);

/// <summary>The derivatives by what a normalisation reads.</summary>
/// <param name="Input">Of the input's shape: float if that is float, and otherwise double.</param>
/// <param name="Scale">One for each channel.</param>
/// <param name="Shift">One for each channel.</param>
public sealed record NormGradients(Array Input, double[] Scale, double[] Shift);

/// <summary>
/// Computes (x - mean) / sqrt(variance + epsilon) * scale + shift over finite arrays of rank 2 or more. A
/// result has the input's shape, and holds float if the input does, and otherwise double.
/// </summary>
public static unsafe class Normalisation
{
    private delegate markov_status Forward(
        markov_engine engine, markov_array* input, markov_norm_options* options, markov_array* output,
        markov_norm_report* timing, markov_report* report);

    private delegate markov_status Backward(
        markov_engine engine, markov_array* input, markov_array* outputGradient,
        markov_norm_options* options, markov_norm_gradients* gradients, markov_norm_report* timing,
        markov_report* report);

    /// <summary>Normalises each channel over all other axes.</summary>
    public static Array BatchNorm(
        ArrayView input, NormOptions options, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        Array output = input.NewReals();
        BatchNormInto(input, output, options, engine, progress, cancellationToken);
        return output;
    }

    /// <summary>Normalises each channel into the caller's memory, which may be the input.</summary>
    public static NormReport BatchNormInto(
        ArrayView input, OutputView output, NormOptions options, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Run(markov_batch_norm, input, output, options, engine, progress, cancellationToken);

    /// <summary>Carries the derivatives by the output back, for the same input and options.</summary>
    public static NormGradients BatchNormBackward(
        ArrayView input, ArrayView outputGradient, NormOptions options, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        AllGradients(
            markov_batch_norm_backward, input, outputGradient, options, engine, progress, cancellationToken);

    /// <summary>Carries them back into the caller's memory. Each output may be left out.</summary>
    public static NormReport BatchNormBackwardInto(
        ArrayView input, ArrayView outputGradient, NormOptions options, OutputView inputGradient = default,
        OutputView scaleGradient = default, OutputView shiftGradient = default, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Run(
            markov_batch_norm_backward, input, outputGradient, options, inputGradient, scaleGradient,
            shiftGradient, engine, progress, cancellationToken);

    /// <summary>Normalises over the last axis, which holds the channels.</summary>
    public static Array LayerNorm(
        ArrayView input, NormOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        Array output = input.NewReals();
        LayerNormInto(input, output, options, engine, progress, cancellationToken);
        return output;
    }

    /// <summary>Normalises over the last axis into the caller's memory, which may be the input.</summary>
    public static NormReport LayerNormInto(
        ArrayView input, OutputView output, NormOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Run(markov_layer_norm, input, output, options, engine, progress, cancellationToken);

    /// <inheritdoc cref="BatchNormBackward"/>
    public static NormGradients LayerNormBackward(
        ArrayView input, ArrayView outputGradient, NormOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        AllGradients(
            markov_layer_norm_backward, input, outputGradient, options, engine, progress, cancellationToken);

    /// <inheritdoc cref="BatchNormBackwardInto"/>
    public static NormReport LayerNormBackwardInto(
        ArrayView input, ArrayView outputGradient, NormOptions? options = null,
        OutputView inputGradient = default, OutputView scaleGradient = default,
        OutputView shiftGradient = default, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Run(
            markov_layer_norm_backward, input, outputGradient, options, inputGradient, scaleGradient,
            shiftGradient, engine, progress, cancellationToken);

    private static NormGradients AllGradients(
        Backward backward, ArrayView input, ArrayView outputGradient, NormOptions? options, Engine? engine,
        IProgress<ProgressInfo>? progress, CancellationToken cancellationToken)
    {
        // An input of too low a rank is the library's to refuse.
        int[] shape = input.Shape;
        int channels = shape.ElementAtOrDefault(options is { ChannelsFirst: true } ? 1 : ^1);
        var found = new NormGradients(input.NewReals(), new double[channels], new double[channels]);
        Run(
            backward, input, outputGradient, options, found.Input, found.Scale, found.Shift, engine,
            progress, cancellationToken);
        return found;
    }

    private static NormReport Run(
        Forward forward, ArrayView input, OutputView output, NormOptions? options, Engine? engine,
        IProgress<ProgressInfo>? progress, CancellationToken cancellationToken)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_norm_options settings = (options ?? new()).ToNative(call);
        var timing = new markov_norm_report();
        var report = new markov_report();
        fixed (byte* from = input, to = output.View)
        {
            markov_array given = input.At(from), result = output.View.At(to);
            call.Check(forward(
                (engine ?? Engine.Default).Handle, &given, &settings, &result, &timing, &report));
        }
        return new(timing.seconds, Report.From(report));
    }

    private static NormReport Run(
        Backward backward, ArrayView input, ArrayView outputGradient, NormOptions? options,
        OutputView byInput, OutputView byScale, OutputView byShift, Engine? engine,
        IProgress<ProgressInfo>? progress, CancellationToken cancellationToken)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_norm_options settings = (options ?? new()).ToNative(call);
        var timing = new markov_norm_report();
        var report = new markov_report();
        fixed (byte* from = input, back = outputGradient)
        fixed (byte* toInput = byInput.View, toScale = byScale.View, toShift = byShift.View)
        {
            markov_array given = input.At(from), byOutput = outputGradient.At(back);
            var gradients = new markov_norm_gradients
            {
                input = byInput.View.IsAbsent ? null : call.Pin([byInput.View.At(toInput)]),
                scale = byScale.View.IsAbsent ? null : call.Pin([byScale.View.At(toScale)]),
                shift = byShift.View.IsAbsent ? null : call.Pin([byShift.View.At(toShift)]),
            };
            call.Check(backward(
                (engine ?? Engine.Default).Handle, &given, &byOutput, &settings, &gradients, &timing,
                &report));
        }
        return new(timing.seconds, Report.From(report));
    }
}
