using System.Numerics;
using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>The limits of an iteration for eigenvalues. Null means the default.</summary>
public sealed record SpectrumOptions
{
    /// <summary>The bound on each eigenpair's residual. The default is 1e-10.</summary>
    public double? Tolerance { get; init; }

    /// <summary>The most matrix products. The default is 10,000.</summary>
    public long? MaxSteps { get; init; }
}

/// <summary>The leading eigenvalues of a chain. Not converging is no error, so check it.</summary>
/// <param name="Values">They descend by modulus, then by real and by imaginary part.</param>
/// <param name="Converged">Whether every one was found.</param>
/// <param name="Steps">The matrix products of an iteration; 0 for a direct method.</param>
/// <param name="Gap">1 less the second largest modulus.</param>
/// <param name="RelaxationTime">The reciprocal of the gap.</param>
/// <param name="Report">What ran.</param>
public sealed record Spectrum(
    Complex[] Values, bool Converged, long Steps, double Gap, double RelaxationTime, Report Report);

/// <summary>How long a chain takes to forget its start.</summary>
/// <param name="Steps">A whole number, or infinity if it never does.</param>
/// <param name="Report">What ran.</param>
public sealed record MixingTime(double Steps, Report Report);

public sealed unsafe partial class Chain
{
    /// <summary>Finds the eigenvalues of largest modulus, and the spectral gap.</summary>
    /// <param name="count">How many. Null means 6, or all if there are fewer.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Spectrum Eigenvalues(
        int? count = null, SpectrumOptions? options = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        var given = new markov_spectrum_options
        {
            progress = call.Callback,
            user_data = call.UserData,
            tolerance = Option.MayVanish(options?.Tolerance),
            max_steps = Option.NonZero(options?.MaxSteps, nameof(options.MaxSteps)),
        };
        int wanted = count ?? Math.Min(States, 6);
        // The library refuses a count that is out of range.
        double[,] parts = new double[Math.Clamp(wanted, 0, States), 2];
        var spectrum = new markov_spectrum_report();
        var report = new markov_report();
        call.Check(markov_eigenvalues(_handle, wanted, &given, call.PinArray(parts), &spectrum, &report));
        return new(
            [.. Enumerable.Range(0, wanted).Select(row => new Complex(parts[row, 0], parts[row, 1]))],
            spectrum.converged != 0, spectrum.steps, spectrum.gap, spectrum.relaxation_time,
            Report.From(report));
    }

    /// <summary>Finds the fewest steps that bring every start near the stationary distribution.</summary>
    /// <param name="threshold">The total-variation distance that is near.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public MixingTime MixingTime(
        double threshold = 0.25, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        var report = new markov_report();
        double steps;
        if (threshold == 0)
        {
            throw new InvalidArgumentException("threshold is 0, but must be above 0");
        }
        call.Check(markov_mixing_time(_handle, threshold, &options, &steps, &report));
        return new(steps, Report.From(report));
    }
}
