using LibMarkov.Native;

namespace LibMarkov;

/// <summary>The steps of one sequence from 1 to the horizon.</summary>
/// <param name="Probabilities">Horizon x states.</param>
/// <param name="Means">Horizon x columns, if asked for.</param>
/// <param name="Quantiles">Horizon x columns x levels, if asked for.</param>
public sealed record Forecast(double[,] Probabilities, double[,]? Means, double[,,]? Quantiles);

/// <summary>The result of forecasting from observations.</summary>
public sealed record ModelForecast : Score
{
    internal ModelForecast(Score score, Forecast[] sequences) : base(score) =>
        Sequences = sequences;

    /// <summary>The forecast from the end of each sequence; NaN for an impossible one.</summary>
    public IReadOnlyList<Forecast> Sequences { get; }
}

/// <summary>The observations against which a pseudo-residual judges a row.</summary>
public enum ResidualKind
{
    /// <summary>All the other rows of its sequence.</summary>
    Ordinary = (int)markov_residual_kind.MARKOV_RESIDUAL_ORDINARY,

    /// <summary>The rows before it.</summary>
    Forecast = (int)markov_residual_kind.MARKOV_RESIDUAL_FORECAST,
}

/// <summary>Pseudo-residuals, on the standard normal scale.</summary>
public sealed record Residuals : Score
{
    internal Residuals(Score score, double[,] values) : base(score) => Values = values;

    /// <summary>Rows x columns; NaN where a value is missing.</summary>
    public double[,] Values { get; }
}

/// <summary>The arrays that one call fills for all its sequences.</summary>
internal sealed unsafe class ForecastTables
{
    private readonly double[,,] _probabilities;
    private readonly double[,,]? _means;
    private readonly double[,,,]? _quantiles;
    private readonly double[]? _levels;

    public ForecastTables(Model model, long sequences, int horizon, bool means, double[]? levels)
    {
        Option.AtLeast(horizon, 1);
        _probabilities = new double[sequences, horizon, model.States];
        _means = means ? new double[sequences, horizon, model.Columns] : null;
        _quantiles = levels is null ? null : new double[sequences, horizon, model.Columns, levels.Length];
        _levels = levels;
    }

    public markov_forecast_outputs ToNative(NativeCall call) => new()
    {
        probabilities = call.PinArray(_probabilities),
        means = call.PinArray(_means),
        quantiles = call.PinArray(_quantiles),
        levels = call.PinArray(_levels),
    };

    public Forecast Of(int sequence) => new(
        (double[,])Part(_probabilities, sequence),
        _means is null ? null : (double[,])Part(_means, sequence),
        _quantiles is null ? null : (double[,,])Part(_quantiles, sequence));

    private static Array Part(Array table, int sequence)
    {
        int[] shape = [.. Enumerable.Range(1, table.Rank - 1).Select(table.GetLength)];
        var part = Array.CreateInstance(typeof(double), shape);
        int bytes = Buffer.ByteLength(part);
        Buffer.BlockCopy(table, checked(sequence * bytes), part, 0, bytes);
        return part;
    }
}
