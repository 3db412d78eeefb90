using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

public sealed unsafe partial class Model
{
    /// <summary>Forecasts from the end of each sequence.</summary>
    /// <param name="observations">An array, a span, a batch of sequences or a Data.</param>
    /// <param name="horizon">The steps ahead.</param>
    /// <param name="means">Whether to give each column's mean.</param>
    /// <param name="levels">The probabilities at which to give each column's quantiles.</param>
    /// <param name="allowImpossible">Give NaN for sequences of probability zero, instead of throwing.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public ModelForecast Forecast(
        Observations observations, int horizon = 1, bool means = true, double[]? levels = null,
        bool allowImpossible = false, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        var tables = new ForecastTables(this, observations.Sequences, horizon, means, levels);
        using var pins = new NativeCall();
        Score score = Infer(
            (model, input, options, _, total, each, report) =>
            {
                markov_forecast_outputs outputs = tables.ToNative(pins);
                return markov_forecast(model, input, horizon, options, &outputs, total, each, report);
            },
            observations, default, allowImpossible, progress, cancellationToken);
        return new(score, [.. Enumerable.Range(0, score.Scores.Length).Select(tables.Of)]);
    }

    /// <summary>Gives each value's pseudo-residual, which is standard normal if the model is right.</summary>
    /// <param name="observations">An array, a span, a batch of sequences or a Data.</param>
    /// <param name="kind">The observations against which each row is judged.</param>
    /// <param name="allowImpossible">Give NaN for sequences of probability zero, instead of throwing.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Residuals Residuals(
        Observations observations, ResidualKind kind = ResidualKind.Ordinary, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        double[,] values = new double[observations.Rows, Columns];
        Score score = Infer(
            (model, input, options, rows, total, each, report) =>
                markov_residuals(model, input, (int)kind, options, rows, total, each, report),
            observations, values, allowImpossible, progress, cancellationToken);
        return new(score, values);
    }
}
