namespace LibMarkov.Tests;

internal static class PosteriorTests
{
    // Under Stuck, one row makes the states 1 to 3, and the path never leaves its state.
    private static readonly double[,] Likelihoods = { { 1, 3 }, { 1, 1 } };

    public static void BestPathsStopWhereTheyRunOut()
    {
        using Model model = Stuck();
        BestPaths best = model.BestPaths(Likelihoods, 5);
        Near(new[] { 1, 1, 0, 0 }, best.Paths.Select(ranked => ranked.Path));
        Near(new[] { Math.Log(1.5), Math.Log(0.5) }, best.Paths.Select(ranked => ranked.LogProbabilities));
    }

    public static void SampledPathsAndCountsFollowThePosterior()
    {
        using Model model = Stuck();
        Near(0.75, model.SamplePaths(Likelihoods, 10_000, seed: 3).Paths.Cast<int>().Average(), 0.025);
        Near(new[] { 0.25, 0, 0, 0.75 }, model.TransitionCounts(Likelihoods).Counts);
    }

    public static void AnImpossibleSequenceHasNoGradient()
    {
        using Model model = Stuck();
        double[,] rows = { { 1, 3 }, { 1, 0 }, { 0, 1 } };
        EmissionGradient gradient = model.EmissionGradient(new Observations(rows, [1, 2]));
        Near(new[] { 0.25, 0.75, 0, 0, 0, 0 }, gradient.Gradient);
        Near(new[] { -1, 1 }, gradient.ImpossibleSteps);
    }

    public static void StandardErrorsComeByName()
    {
        double[,] counts = { { 2, 0 }, { 4, 0 }, { 3, 0 } };
        using Model model = Model.Fit(counts, 1, new() { Family = "poisson" });
        StandardErrors result = model.StandardErrors(counts);
        Near(new[] { 1, double.NaN }, result.Errors["rates"], 1e-3);
        Near(new[] { EntryKind.Regular, EntryKind.Boundary }, result.Kinds["rates"]);
        Near(new double[2], model.StandardErrors(counts, fixedParameters: ["rates"]).Errors["rates"]);
    }

    public static void ARangeOfStatesIsChosenFrom()
    {
        using Model model = Model.ChooseStates(Program.Nile(), 1, 3, new() { Starts = 10 });
        Equal(2, model.States);
        Near(new[] { 1, 2, 3 }, model.Candidates.Select(candidate => candidate.States));
        Equal(model.Candidates.Min(candidate => candidate.Bic), model.FitReport!.Bic);
        True(model.Candidates[1] is { Starts: 10, CollapsedStarts: 0 });
    }

    private static Model Stuck() => new(new ModelSpec("likelihood")
    {
        Parameters = { ["transitions"] = new double[,] { { 1, 0 }, { 0, 1 } } },
    });
}
