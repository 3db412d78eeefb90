namespace LibMarkov.Tests;

internal static class StreamTests
{
    // The probability of 0, 0, 1, summed over its eight paths.
    private static readonly double Score = Math.Log(15.0 / 128);

    public static void PushesAndReads()
    {
        using Model model = Sticky();
        using var filter = new StreamingFilter(model, lag: 1);
        filter.Push(0);
        filter.PushBlock(new[] { 0.0, 1 });
        Equal((3L, 1, model), (filter.Steps, filter.Lag, filter.Model));
        Near(Score, filter.LogLikelihood);
        Near(new[] { 0.4, 0.6 }, filter.Filtered());
        Near(new[] { 0.75, 0.25 }, filter.Smoothed());
        Near(new[] { 0.4, 0.6 }, filter.Smoothed(0));
        Throws<InvalidArgumentException>(() => filter.Push(2), "step 3 of the stream");
        filter.Push([double.NaN]);
        Near(new[] { 0.45, 0.55 }, filter.Filtered());
    }

    public static void ResumesWithItsOwnModelOnly()
    {
        using Model model = Sticky(), other = new(Examples.Visible);
        using var filter = new StreamingFilter(model);
        filter.PushBlock(new[] { 0.0, 0 });
        string path = Path.GetTempFileName();
        try
        {
            filter.Save(path);
            using var loaded = StreamingFilter.Load(model, path);
            loaded.Push(1);
            Near(Score, loaded.LogLikelihood);
            Throws<MarkovFormatException>(
                () => StreamingFilter.FromJson(other, filter.ToJson()), "another model");
        }
        finally
        {
            File.Delete(path);
        }
    }

    public static void ModelForecast()
    {
        using Model model = Sticky();
        using var filter = new StreamingFilter(model);
        double[] symbols = [0, 0, 1], levels = [0.4, 0.48, 0.6];
        filter.PushBlock(symbols);
        ModelForecast batch = model.Forecast(new Observations(symbols, [0, 3]), horizon: 2, levels: levels);
        Near(new[] { 0.5, 0.5, 0.5, 0.5 }, batch.Sequences[0].Probabilities);
        foreach (Forecast forecast in new[] { batch.Sequences[1], filter.Forecast(2, levels: levels) })
        {
            Near(new[] { 0.45, 0.55, 0.475, 0.525 }, forecast.Probabilities);
            Near(new[] { 0.525, 0.5125 }, forecast.Means!);
            Near(new[] { 0, 1, 1, 0, 0, 1 }, forecast.Quantiles!);
        }
        True(filter.Forecast(means: false) is { Means: null, Quantiles: null });
    }

    // The states alternate and lie far apart, so only the other rows say which one a row is in.
    public static void Residuals()
    {
        using var model = new Model(new ModelSpec("gaussian")
        {
            Parameters =
            {
                ["transitions"] = new[,] { { 0, 1 }, { 1, 0 } },
                ["means"] = new[] { 0, 100 },
                ["covariances"] = new[] { 1, 1 },
            },
        });
        double[] values = [0, 102, double.NaN];
        Near(new[] { 0, 2, double.NaN }, model.Residuals(values).Values);
        Near(new[] { -0.6744897501960817, 2, double.NaN }, model.Residuals(values, ResidualKind.Forecast).Values);
    }

    private static Model Sticky()
    {
        double[,] sticky = { { 0.75, 0.25 }, { 0.25, 0.75 } };
        return new(new ModelSpec("categorical")
        {
            Parameters = { ["transitions"] = sticky, ["probabilities"] = sticky },
        });
    }
}
