namespace LibMarkov.Tests;

internal static class DistributionTests
{
    private static Distribution WithRates(string family, params double[] rates) =>
        new(family) { Parameters = { ["rates"] = rates } };

    public static void AnExponentialHasItsClosedForms()
    {
        Distribution waits = WithRates("exponential", 2);
        Near(new[] { Math.Log(2) - 2, double.NegativeInfinity }, waits.LogDensity([1, -1]));
        Near(2 * Math.Exp(-2), waits.Density([1]));
        Near(1 - Math.Exp(-2), waits.Cdf([1]));
        Near(1, waits.Survival([300])[0] / Math.Exp(-600));
    }

    public static void DrawsBroadcastAndRepeatWithTheirSeed()
    {
        Distribution counts = WithRates("poisson", 0, 50);
        long[,] draws = new long[3, 2];
        counts.SampleInto(draws, seed: 4);
        True(draws[2, 0] == 0 && draws[2, 1] > 0);
        Near(new[] { draws[0, 0], draws[0, 1] }, counts.Sample(2, seed: 4));
        Throws<InvalidArgumentException>(() => counts.Sample(3), "does not broadcast");
    }

    public static void ColumnsMayHaveTheirOwnFamilies()
    {
        using var model = new Model(new ModelSpec("exponential,bernoulli")
        {
            Parameters =
            {
                ["transitions"] = new double[,] { { 1 } },
                ["rates_0"] = new double[] { 2 },
                ["probabilities_1"] = new[] { 0.25 },
            },
        });
        Near(Math.Log(0.5) - 2, model.Score(new double[,] { { 1, 1 } }).LogLikelihood);
    }
}
