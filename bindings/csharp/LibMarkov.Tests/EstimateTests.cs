using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class EstimateTests
{
    private static readonly string?[][] Sequences = [["a", "a", "b", "a"], ["b", null, "a", "b", "c"]];
    private static readonly int[,] Counts = { { 1, 2, 0 }, { 1, 0, 1 }, { 0, 0, 0 } };

    public static void CountsSkipGapsAndTheEndsOfSequences()
    {
        using var chain = Chain.Estimate(Sequences);
        True(chain is { IsEstimated: true, StateNames: ["a", "b", "c"] });
        True(chain.EstimateReport is { Transitions: 5, NeverLeft: [2] });
        True(chain.GetDepartures() is [3, 2, 0]);
        Near(Counts, chain.Get("counts"));
        Near(new[,] { { 1 / 3.0, 2 / 3.0, 0 }, { 0.5, 0, 0.5 }, { 0, 0, 1 } }, chain.GetMatrix());
        Near(-Math.Log(27), chain.EstimateReport!.LogLikelihood);
    }

    public static void OtherFormsGiveTheSameCounts()
    {
        int[] numbers = [0, 0, 1, 0, 1, 9, 0, 1, 2];
        int[][] pieces = [[0, 0, 1, 0], [0, 1, 2]];
        using var data = new Data(new Observations(numbers, [4, 5], missing: 9));
        Near(Counts, Chain.Estimate(data).Get("counts"));
        Near(Counts, Chain.Estimate(pieces).Get("counts"));
        using var sparse = Chain.Estimate(Sequences, new() { Sparse = true });
        True(sparse.IsSparse);
        Near(Counts, sparse.Get("counts"));
    }

    public static void OptionsReachTheLibrary()
    {
        int[] turns = [0, 1, 0, 1];
        Near(0.75, Chain.Estimate(turns, new() { PseudoCount = 1 }).GetMatrix()[0, 1]);
        Near(0.8, Chain.Estimate(turns, new() { PseudoCounts = Counts, States = 3 }).GetMatrix()[0, 1]);
        Near(new[,] { { 1, 0 }, { 0, 1 } }, Chain.Estimate(turns, new() { Lag = 2 }).Get("counts"));
    }

    public static void IntervalsWidenWithConfidence()
    {
        using var wide = Chain.Estimate(Sequences, new() { Confidence = 0.99 });
        using var narrow = Chain.Estimate(Sequences, new() { Confidence = 0.5 });
        double[][,] ends =
        [
            wide.Get("lower"),
            narrow.Get("lower"),
            wide.GetMatrix(),
            narrow.Get("upper"),
            wide.Get("upper"),
        ];
        True(ends.Zip(ends.Skip(1)).All(pair => pair.First[1, 0] < pair.Second[1, 0]));
    }

    public static void PathsBeginWhereTheyAreTold()
    {
        using var cycle = Chain.Estimate(["a", "b", "c", "a"]);
        True(cycle.NamesOf(cycle.Simulate(4, new() { Start = "b" })) is ["b", "c", "a", "b"]);
        Near(new[,] { { 2, 0, 1 }, { 0, 1, 2 } }, cycle.SimulateMany(3, 2, new() { FirstStates = ["c", 0] }));
    }

    public static void ASeedRepeatsThePath()
    {
        using var chain = new Chain(Weather);
        int[] Draw(ulong seed) => chain.Simulate(50_000, new() { Seed = seed });
        True(Draw(1).SequenceEqual(Draw(1)) && !Draw(1).SequenceEqual(Draw(2)));
        Near(Weather, Chain.Estimate(Draw(1)).GetMatrix(), 0.025);
    }

    public static void BadInputIsRefused()
    {
        using var chain = new Chain(Weather);
        Throws<InvalidArgumentException>(
            () => Chain.Estimate(Sequences, new() { StateNames = ["a", "b"] }), "a sequence has \"c\"");
        Throws<InvalidArgumentException>(
            () => Chain.Estimate(Sequences, new() { Confidence = 95 }), "confidence is 95");
        Throws<InvalidArgumentException>(() => chain.Get("counts"), "counts");
        Throws<InvalidArgumentException>(() => chain.Simulate(-1), "length");
    }
}
