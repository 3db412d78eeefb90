using LibMarkov.Native;

namespace LibMarkov;

/// <summary>How the long-run distribution of a chain is found.</summary>
public enum ConvergeMethod
{
    /// <summary>Elimination where it is affordable, else iteration.</summary>
    Auto = markov_converge_method.MARKOV_CONVERGE_AUTO,

    /// <summary>Accurate to rounding, and cubic in the states.</summary>
    Elimination = markov_converge_method.MARKOV_CONVERGE_ELIMINATION,

    /// <summary>An accelerated iteration on the engine's device.</summary>
    Iteration = markov_converge_method.MARKOV_CONVERGE_ITERATION,
}

/// <summary>The options of <see cref="Chain.Converge"/>. Zero means the default.</summary>
public sealed record ConvergeOptions
{
    /// <summary>The bound on the estimated L1 error of an iteration. The default is 1e-10.</summary>
    public double Tolerance { get; init; }

    /// <summary>The most matrix products of an iteration. The default is 10,000.</summary>
    public long MaxSteps { get; init; }

    /// <summary>The method to use.</summary>
    public ConvergeMethod Method { get; init; }

    internal unsafe markov_converge_options ToNative(NativeCall call) => new()
    {
        progress = call.Callback,
        user_data = call.UserData,
        tolerance = Tolerance,
        max_steps = MaxSteps,
        method = (int)Method,
    };
}

/// <summary>The long run of a chain. Not converging is no error, so check it.</summary>
/// <param name="Distribution">The time average, with the same total as the start.</param>
/// <param name="Converged">Whether the distribution is within the tolerance.</param>
/// <param name="Method">The method that ran.</param>
/// <param name="Periodic">Whether the start reaches a periodic closed class.</param>
/// <param name="Steps">The matrix products of an iteration; 0 for elimination.</param>
/// <param name="Residual">The L1 distance between the distribution and its next step.</param>
/// <param name="ErrorEstimate">The estimated L1 error; infinite when there is none.</param>
/// <param name="Report">What ran.</param>
public sealed record Convergence(
    double[] Distribution, bool Converged, ConvergeMethod Method, bool Periodic, long Steps,
    double Residual, double ErrorEstimate, Report Report);
