namespace LibMarkov.Tests;

internal static class CompositeTests
{
    public static void AMixtureFindsFarClusters()
    {
        double[] values = [.. Enumerable.Range(0, 60).Select(row => (row / 20 * 10.0) + (row % 2))];
        using Model model = Model.Fit(values, 1, new() { Family = "gaussian_mixture", Components = 3 });
        Equal(3, model.Components);
        Near(new[] { 0.5, 10.5, 20.5 }, model.GetVector("means"), 1e-9);
        Near(new[] { 0.25, 0.25, 0.25 }, (double[,,,])model.Get("covariances"), 1e-9);
    }

    public static void AMultinomialDrawsItsTrials()
    {
        using var model = new Model(new("multinomial")
        {
            Parameters = { ["transitions"] = new[,] { { 1 } }, ["probabilities"] = new[] { 0, 1 } },
        });
        Near(new[] { 0, 7, 0, 500 }, model.Sample(2, trials: new[] { 7, 500 }).Values);
    }

    public static void ARegressionDrawsAlongItsLineAndFindsItAgain()
    {
        using var truth = new Model(new("regression")
        {
            Parameters =
            {
                ["transitions"] = new[,] { { 1 } },
                ["intercepts"] = new[] { 1 },
                ["coefficients"] = new[] { 2 },
                ["lag_coefficients"] = new[] { 0.5 },
                ["variances"] = new[] { 1e-10 },
            },
        });
        double[,] rows = truth.Sample(6, regressors: new[] { 1, 0, 2, 0, 0, 1 }).Values;
        Near(new[] { 3, 1, 2.5, 0, 6.25, 2 }, rows.Cast<double>().Take(6), 1e-3);
        using Model model = Model.Fit(rows, 1, new() { Family = "regression", Lags = 1 });
        Equal(1, model.Lags);
        Near(0.5, model.GetVector("lag_coefficients"), 1e-3);
    }
}
