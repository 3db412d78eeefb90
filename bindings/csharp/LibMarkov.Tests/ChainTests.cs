using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class ChainTests
{
    private static readonly ChainOptions Named = new() { StateNames = ["sun", "rain"] };

    public static void EverySourceGivesTheSameChain()
    {
        SparseMatrix rows = new([0, 2, 4], [1, 0, 0, 1], [0.1, 0.9, 0.5, 0.5]);
        Chain[] chains =
        [
            new(Weather, Named),
            Chain.FromRows(rows, Named),
            Chain.FromEdges(Edges.Of([(0, 0, 9), (0, 1, 1), (1, 0, 2), (1, 1, 2)]), Named),
            Chain.FromEdges(
                Edges.Of([("sun", "sun", 9), ("sun", "rain", 1), ("rain", "sun", 2), ("rain", "rain", 2)]),
                Named),
        ];
        foreach (Chain chain in chains)
        {
            Near(Weather, chain.GetMatrix());
            Near(Weather, chain.Get("transitions"));
            True(chain is { StateNames: ["sun", "rain"], Entries: 4, IsEstimated: false });
            Equal(chain != chains[0], chain.IsSparse);
        }
    }

    public static void NamesOnEdgesAreSorted()
    {
        using var chain = Chain.FromEdges(Edges.Of([("b", "é"), ("b", "a"), ("a", "b"), ("é", "b")]));
        True(chain.StateNames is ["a", "b", "é"] && chain.Find("é") == 2);
        True(chain.GetSparse() is { Starts: [0, 1, 3, 4], Targets: [1, 0, 2, 1], Values: [1, 0.5, 0.5, 1] });
    }

    public static void AStartIsAStateOrWeights()
    {
        using var chain = new Chain(Weather, Named);
        int[] vector = [1, 0];
        StateWeights[] starts =
        [
            0,
            "sun",
            vector,
            new Dictionary<string, double> { ["sun"] = 1 },
            new Dictionary<int, double> { [0] = 1 },
            new([("sun", 0.5), (0, 0.5)]),
        ];
        Array.ForEach(starts, start => Near((double[])[0.9, 0.1], chain.Step(start)));
        Near(1 / 6.0, chain.ByName(chain.Converge("rain").Distribution)["rain"]);
    }

    public static void MendedRowsAreReported()
    {
        using var chain = new Chain(new[,] { { 0.5, 0.25 }, { 0, 1 } }, new() { Normalise = true });
        True(chain is { NormalisedRows: 1, LargestMiss: 0.25 });
    }

    public static void DanglingStatesFollowTheirRule()
    {
        (Dangling, double)[] rules = [(Dangling.Restart, 1), (Dangling.Uniform, 0.75), (Dangling.Stay, 0.5)];
        foreach ((Dangling rule, double back) in rules)
        {
            using var chain = Chain.FromEdges(
                Edges.Of([(0, 1)]), new() { Damping = 0.5, Restart = 0, Dangling = rule });
            Near(new[] { 0.5, 0.5, back, 1 - back }, chain.GetMatrix());
            True(chain is { Damping: 0.5, DanglingStates: 1 });
        }
    }

    // With one link from a to b, a has 1 / (2 + d), or 1 / (1 + d) if every restart goes to it.
    public static void PageRankOfOneLink()
    {
        Edges link = Edges.Of([("a", "b")]);
        Near(1 / 2.85, Chain.PageRank(link).ByName()["a"], 1e-9);
        PageRank ranking = Chain.PageRank(link, new() { Damping = 0.5, Restart = "a" });
        True(ranking.Converged);
        Near(2 / 3.0, ranking.Distribution[0], 1e-9);
    }

    public static void BadStatesAreRefused()
    {
        using Chain chain = new(Weather, Named), unnamed = new(Weather);
        Throws<InvalidArgumentException>(() => chain.Step("fog"), "start has \"fog\", which is no state");
        Throws<InvalidArgumentException>(() => chain.Converge(-1), "start has -1");
        Throws<InvalidArgumentException>(() => chain.Find("fog"), "fog");
        Throws<InvalidArgumentException>(() => unnamed.Step("sun"), "the states have no names");
        Throws<InvalidOperationException>(() => unnamed.NamesOf([0]), "no names");
        Throws<ArgumentException>(() => chain.ByName<int>([1, 2, 3]), "3 values for 2 states");
        Throws<InvalidArgumentException>(() => chain.GetSparse(), "dense");
    }

    public static void BadSourcesAreRefused()
    {
        Edges link = Edges.Of([("sun", "fog")]);
        Throws<InvalidArgumentException>(() => Chain.FromEdges(link, Named), "targets has \"fog\"");
        Throws<InvalidArgumentException>(() => Chain.FromEdges(link), "\"fog\"");
        Throws<InvalidArgumentException>(() => Chain.PageRank(link, new() { Damping = 0 }), "Damping is 0");
        Throws<InvalidArgumentException>(
            () => Chain.PageRank(Edges.Of([(0, 2)]) with { States = 2 }), "is 2");
    }
}
