using LibMarkov.Native;

namespace LibMarkov;

/// <summary>The ways to solve a chain's equations.</summary>
public enum ConvergeMethod
{
    /// <summary>Elimination where it is affordable, else iteration.</summary>
    Auto = markov_converge_method.MARKOV_CONVERGE_AUTO,

    /// <summary>Accurate to rounding, and at worst cubic in the states.</summary>
    Elimination = markov_converge_method.MARKOV_CONVERGE_ELIMINATION,

    /// <summary>An accelerated iteration, with an estimate of its error.</summary>
    Iteration = markov_converge_method.MARKOV_CONVERGE_ITERATION,
}

/// <summary>How a chain's equations are solved. Null means the default.</summary>
public sealed record ConvergeOptions
{
    /// <summary>The bound on the estimated error of an iteration. The default is 1e-10.</summary>
    public double? Tolerance { get; init; }

    /// <summary>The most matrix products of an iteration. The default is 10,000.</summary>
    public long? MaxSteps { get; init; }

    /// <summary>The method to use.</summary>
    public ConvergeMethod Method { get; init; }

    internal unsafe markov_converge_options ToNative(NativeCall call) => new()
    {
        progress = call.Callback,
        user_data = call.UserData,
        tolerance = Option.MayVanish(Tolerance),
        max_steps = Option.NonZero(MaxSteps),
        method = (int)Method,
    };
}

/// <summary>How a chain's equations were solved. Not converging is no error, so check it.</summary>
/// <param name="Converged">Whether the result is within the tolerance.</param>
/// <param name="Method">The method that ran.</param>
/// <param name="Periodic">Whether the start reaches a periodic closed class.</param>
/// <param name="Steps">The matrix products of an iteration; 0 for elimination.</param>
/// <param name="Residual">For a distribution, its L1 distance from its next step.</param>
/// <param name="ErrorEstimate">The estimated error; infinite when there is none.</param>
/// <param name="Report">What ran.</param>
public record Solution(
    bool Converged, ConvergeMethod Method, bool Periodic, long Steps, double Residual,
    double ErrorEstimate, Report Report)
{
    internal static Solution From(markov_converge_report outcome, markov_report report) => new(
        outcome.converged != 0, (ConvergeMethod)outcome.method, outcome.periodic != 0, outcome.steps,
        outcome.residual, outcome.error_estimate, Report.From(report));
}

/// <summary>The long run of a chain.</summary>
public record Convergence : Solution
{
    internal Convergence(Solution solution, double[] distribution) : base(solution) =>
        Distribution = distribution;

    /// <summary>The time average, with the same total as the start.</summary>
    public double[] Distribution { get; }
}
