namespace LibMarkov.Tests;

internal static class ParticleTests
{
    private static readonly double[] Series = [0.3, -0.5, double.NaN, 1.2, 0.8];

    public static void TheLinearModelIsAKalmanFilter() => IsKalman(new LinearGaussian
    {
        InitialMean = [0],
        InitialCovariance = new[,] { { 1.0 } },
        Transition = new[,] { { 0.8 } },
        TransitionCovariance = new[,] { { 0.25 } },
        Observation = new[,] { { 1.0 } },
        ObservationCovariance = new[,] { { 1.0 } },
    });

    public static void CallbacksAreAKalmanFilter() => IsKalman(new ParticleModel(Draw, Move, Weigh));

    public static void ASteadyVolatilityIsANormalDistribution()
    {
        Filtered filtered = ParticleFilter.Run(
            new StochasticVolatility(Math.Log(4), 0.5, 1e-9), new[] { 1, -3 },
            new() { Particles = 8, Covariances = false, KeepParticles = true });
        Near(LogNormal(1, 4) + LogNormal(-3, 4), filtered.LogLikelihood, 1e-7);
        Near(Enumerable.Repeat(-Math.Log(8), 8), filtered.LogWeights!, 1e-7);
        True(filtered.Covariances is null);
    }

    public static void ZeroNeverResamples()
    {
        var model = new ParticleModel(Draw, Move, Weigh);
        Equal(1, ParticleFilter.Run(model, new[] { 5, -5 }).Resamplings);
        Equal(0, ParticleFilter.Run(model, new[] { 5, -5 }, new() { ResampleBelow = 0 }).Resamplings);
    }

    public static void ACallbacksExceptionComesBackAsItself()
    {
        var error = new KeyNotFoundException();
        var model = new ParticleModel(Draw, _ => throw error, Weigh);
        Equal(error, Throws<KeyNotFoundException>(() => ParticleFilter.Run(model, Series)));
    }

    private static double LogNormal(double miss, double variance) =>
        -0.5 * (Math.Log(2 * Math.PI * variance) + (miss * miss / variance));

    private static void Draw(ParticleBatch batch) => batch.Normals.CopyTo(batch.Particles);

    private static void Move(ParticleBatch batch)
    {
        for (int index = 0; index < batch.Count; index++)
        {
            batch.Particles[index] = (0.8 * batch.Particles[index]) + (0.5 * batch.Normals[index]);
        }
    }

    private static void Weigh(ParticleBatch batch)
    {
        for (int index = 0; index < batch.Count; index++)
        {
            batch.LogDensities[index] = LogNormal(batch.Observation[0] - batch.Particles[index], 1);
        }
    }

    /// <summary>Of x[0] ~ N(0, 1), x[t] ~ N(0.8 x[t-1], 0.25) and y[t] ~ N(x[t], 1).</summary>
    private static void IsKalman(StateSpaceModel model)
    {
        const int Particles = 250_000;
        Filtered filtered = ParticleFilter.Run(model, Series, new() { Particles = Particles });
        double mean = 0, variance = 1, total = 0, tolerance = 5 / Math.Sqrt(Particles);
        for (int step = 0; step < Series.Length; step++)
        {
            if (!double.IsNaN(Series[step]))
            {
                total += LogNormal(Series[step] - mean, variance + 1);
                variance /= variance + 1;
                mean += variance * (Series[step] - mean);
            }
            Near(mean, filtered.Means[step, 0], tolerance);
            Near(variance, filtered.Covariances![step, 0, 0], tolerance);
            (mean, variance) = (0.8 * mean, (0.64 * variance) + 0.25);
        }
        Near(total, filtered.LogLikelihood, tolerance);
    }
}
