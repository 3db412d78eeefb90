namespace LibMarkov.Tests;

internal static class VaryingTests
{
    public static void ACovariateChoosesTheMatrixIntoItsRow()
    {
        using var model = new Model(new ModelSpec("likelihood")
        {
            Parameters =
            {
                ["initial"] = new[] { 1, 0 },
                ["transitions"] = new[,,] { { { 0, 1 }, { 1, 0 } }, { { 1, 0 }, { 0, 1 } } },
            },
            CovariateNames = ["phase"],
        });
        Equal((1, 2), (model.Covariates, model.TransitionMatrices));
        True(model.CovariateNames is ["phase"]);
        int[] choices = [1, 0, 1];
        var flat = new double[,] { { 1, 1 }, { 1, 1 }, { 1, 1 } };
        using var data = new Data(new Observations(flat) { Covariates = choices });
        Equal(1L, data.Covariates);
        Near(new[] { 0, 1, 1 }, model.Viterbi(data).Path);
        Near(new[] { 0, 1, 1 }, model.Sample(3, covariates: choices).States);
    }

    // The states are plain to see. From state 0, matrix 0 moves in 1 of 3 steps and matrix 1 in all.
    public static void AFitCountsEachMatrixApart()
    {
        var seen = new double[,] { { 1, 0 }, { 1, 0 }, { 1, 0 }, { 0, 1 }, { 1, 0 }, { 0, 1 } };
        var observations = new Observations(seen) { Covariates = new[] { 0, 0, 0, 0, 0, 1 } };
        using Model model = Model.Fit(
            observations, 2, new() { Family = "likelihood", TransitionMatrices = 2 });
        var transitions = (double[,,])model.Get("transitions");
        Near(new[] { 1 / 3.0, 1 }, new[] { transitions[0, 0, 1], transitions[1, 0, 1] }, 1e-9);
    }
}
