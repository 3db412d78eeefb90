using LibMarkov.Native;

namespace LibMarkov;

/// <summary>What a <see cref="ParticleFilter"/> runs.</summary>
public abstract class StateSpaceModel
{
    private protected StateSpaceModel()
    {
    }

    /// <summary>Its dimensions are set even if it is built in.</summary>
    internal abstract markov_particle_model ToNative(NativeCall call);

    private protected static unsafe markov_particle_model BuiltIn(
        NativeCall call, string kind, int dimensions, Dictionary<string, Array> parameters) => new()
        {
            kind = call.Text(kind),
            dimensions = dimensions,
            parameters = call.Parameters(parameters),
            parameter_count = parameters.Count,
        };
}

/// <summary>Normal states x of D dimensions, and normal observations y of C columns.</summary>
public sealed class LinearGaussian : StateSpaceModel
{
    /// <summary>D: the mean of x[0].</summary>
    public required double[] InitialMean { get; init; }

    /// <summary>D x D: the covariance of x[0].</summary>
    public required double[,] InitialCovariance { get; init; }

    /// <summary>D x D: the mean of x[t] is this times x[t-1].</summary>
    public required double[,] Transition { get; init; }

    /// <summary>D x D: the covariance of x[t] about that mean.</summary>
    public required double[,] TransitionCovariance { get; init; }

    /// <summary>C x D: the mean of y[t] is this times x[t].</summary>
    public required double[,] Observation { get; init; }

    /// <summary>C x C, and positive definite. The other two covariances may be singular.</summary>
    public required double[,] ObservationCovariance { get; init; }

    internal override markov_particle_model ToNative(NativeCall call) =>
        BuiltIn(call, "linear_gaussian", InitialMean?.Length ?? 0, new()
        {
            ["initial_mean"] = InitialMean!,
            ["initial_covariance"] = InitialCovariance,
            ["transition"] = Transition,
            ["transition_covariance"] = TransitionCovariance,
            ["observation"] = Observation,
            ["observation_covariance"] = ObservationCovariance,
        });
}

/// <summary>
/// Observations y[t] ~ N(0, exp(x[t])). The log-variance starts out stationary, and moves as
/// x[t] ~ N(mean + persistence (x[t-1] - mean), deviation²).
/// </summary>
public sealed class StochasticVolatility(double mean, double persistence, double deviation)
    : StateSpaceModel
{
    /// <summary>The long-run mean of the log-variance.</summary>
    public double Mean => mean;

    /// <summary>The share of its distance from that mean that survives a step.</summary>
    public double Persistence => persistence;

    /// <summary>The standard deviation of a step.</summary>
    public double Deviation => deviation;

    internal override markov_particle_model ToNative(NativeCall call) =>
        BuiltIn(call, "stochastic_volatility", 1, new()
        {
            ["mean"] = new[] { mean },
            ["persistence"] = new[] { persistence },
            ["deviation"] = new[] { deviation },
        });
}
