using LibMarkov.Native;

namespace LibMarkov;

/// <summary>The options of <see cref="ParticleFilter.Run"/>.</summary>
public sealed record ParticleOptions
{
    /// <summary>Those of all ranks together. The default is 10,000.</summary>
    public long Particles { get; init; } = 10_000;

    /// <summary>Gives the same particles on any number of ranks and threads.</summary>
    public ulong Seed { get; init; }

    /// <summary>
    /// A step begins by resampling if the effective sample size is at most this share of the
    /// particles. The default is 0.5; 1 always resamples, and 0 never does.
    /// </summary>
    public double ResampleBelow { get; init; } = 0.5;

    /// <summary>False saves the time and memory of the covariances.</summary>
    public bool Covariances { get; init; } = true;

    /// <summary>Whether to return the last step's particles and log-weights.</summary>
    public bool KeepParticles { get; init; }

    /// <summary>Shares the particles out. All ranks give the same arguments.</summary>
    public Executor? Executor { get; init; }

    internal long Share => Executor is { Rank: int rank, Ranks: int ranks }
        ? checked(((rank + 1) * Particles / ranks) - (rank * Particles / ranks))
        : Particles;

    internal unsafe markov_particle_options ToNative(NativeCall call)
    {
        Option.AtLeast(Particles, 1);
        return new()
        {
            progress = call.Callback,
            user_data = call.UserData,
            particles = Particles,
            seed = Seed,
            resample_below = ResampleBelow == 0 ? -1 : ResampleBelow,
            executor = call.Use(Executor?.Handle),
        };
    }
}

/// <summary>The result of a particle filter, for T steps and D dimensions.</summary>
/// <param name="LogLikelihood">The logarithm of an unbiased estimate of the likelihood.</param>
/// <param name="Means">T x D: of each step's state, given the observations up to it.</param>
/// <param name="Covariances">T x D x D, unless they were declined.</param>
/// <param name="EffectiveSizes">The effective sample size once each step is weighed.</param>
/// <param name="LeastEffectiveSize">If it is small, the results are not to be trusted.</param>
/// <param name="Resamplings">The steps that began by resampling.</param>
/// <param name="Particles">If kept, a row for each of this rank's particles at the last step.</param>
/// <param name="LogWeights">Theirs, normalised over all ranks.</param>
/// <param name="Report">What ran.</param>
public sealed record Filtered(
    double LogLikelihood, double[,] Means, double[,,]? Covariances, double[] EffectiveSizes,
    double LeastEffectiveSize, long Resamplings, double[,]? Particles, double[]? LogWeights,
    Report Report);

/// <summary>Filters states that are continuous, or too many to list.</summary>
public static unsafe class ParticleFilter
{
    /// <summary>Runs a bootstrap filter with systematic resampling over one sequence.</summary>
    /// <param name="model">A built-in model, or one of callbacks.</param>
    /// <param name="observations">A vector, or a row for each step. NaN is missing.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="engine">Null means that of the executor, else <see cref="Engine.Default"/>.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public static Filtered Run(
        StateSpaceModel model, Array observations, ParticleOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        options ??= new();
        using var call = new NativeCall(progress, cancellationToken);
        using var agreement = new Agreement(options.Executor);
        try
        {
            ArgumentNullException.ThrowIfNull(model);
            ArgumentNullException.ThrowIfNull(observations);
            markov_engine owner = (engine ?? options.Executor?.Engine ?? Engine.Default).Handle;
            call.Use(owner);
            markov_particle_model given = model.ToNative(call);
            markov_particle_options settings = options.ToNative(call);
            markov_array* rows = call.Describe(observations);
            long steps = observations.GetLength(0), side = given.dimensions;
            double[,] means = new double[steps, side];
            double[,,]? covariances = options.Covariances ? new double[steps, side, side] : null;
            double[] sizes = new double[steps];
            double[,]? particles = options.KeepParticles ? new double[options.Share, side] : null;
            double[]? logWeights = options.KeepParticles ? new double[options.Share] : null;
            var outputs = new markov_particle_outputs
            {
                means = call.PinArray(means),
                covariances = call.PinArray(covariances),
                effective_sizes = call.PinArray(sizes),
                particles = call.PinArray(particles),
                log_weights = call.PinArray(logWeights),
            };
            var outcome = new markov_particle_report();
            var report = new markov_report();
            agreement.Ready();
            call.Check(NativeMethods.markov_particle_filter(
                owner, &given, rows, &settings, &outputs, &outcome, &report));
            return new(
                outcome.log_likelihood, means, covariances, sizes, outcome.least_effective_size,
                outcome.resamplings, particles, logWeights, Report.From(report));
        }
        catch (Exception error)
        {
            agreement.Fail(error);
            throw;
        }
    }
}
