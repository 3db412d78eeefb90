namespace LibMarkov.Tests;

internal static class OptionTests
{
    public static void AZeroWithoutMeaningIsRefused()
    {
        using var chain = new Chain(Examples.Weather);
        double[] values = [1, 2, 4];
        string[] path = ["a", "b"];
        foreach ((string name, Action call) in new Dictionary<string, Action>
        {
            ["states"] = () => Model.Fit(values, 0),
            ["Starts"] = () => Model.Fit(values, 1, new() { Starts = 0 }),
            ["MaxRounds"] = () => Model.Fit(values, 1, new() { MaxRounds = 0 }),
            ["Components"] = () => Model.Fit(values, 1, new() { Components = 0 }),
            ["Symbols"] = () => Model.Fit(values, 1, new() { Symbols = 0 }),
            ["CheckpointRounds"] = () => Model.Fit(values, 1, new() { CheckpointRounds = 0 }),
            ["MaxSteps"] = () => chain.Converge(null, new() { MaxSteps = 0 }),
            ["threshold"] = () => chain.MixingTime(0),
            ["Confidence"] = () => Chain.Estimate(path, new() { Confidence = 0 }),
            ["Lag"] = () => Chain.Estimate(path, new() { Lag = 0 }),
            ["States"] = () => Chain.FromEdges(Edges.Of([(0, 0)]) with { States = 0 }),
            ["Damping"] = () => Chain.PageRank(Edges.Of([(0, 0)]), new() { Damping = 0 }),
            ["threads"] = () => new Engine(threads: 0).Dispose(),
        })
        {
            Throws<InvalidArgumentException>(call, $"{name} is 0");
        }
    }

    public static void AToleranceOfZeroIsNotTheDefault()
    {
        using Model start = Model.Fit(Program.Nile(), 2, new() { Starts = 1, MaxRounds = 1 });
        using Model usual = Model.Fit(Program.Nile(), options: new() { Start = start });
        using Model strict = Model.Fit(Program.Nile(), options: new() { Start = start, Tolerance = 0 });
        True(strict.FitReport!.Rounds > usual.FitReport!.Rounds);
    }

    public static void SymbolsMakeAFitCategorical()
    {
        using Model model = Model.Fit(new double[] { 0, 1, 1, 1 }, 1, new() { SymbolNames = ["a", "b"] });
        Near(new[] { 0.25, 0.75 }, model.Get("probabilities"));
    }
}
