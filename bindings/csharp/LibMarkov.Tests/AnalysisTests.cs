using System.Numerics;
using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class AnalysisTests
{
    private const double Never = double.PositiveInfinity;

    // From Kemeny and Snell's Finite Markov Chains.
    private static readonly Chain Oz =
        new(new[,] { { 0.5, 0.25, 0.25 }, { 0.5, 0, 0.5 }, { 0.25, 0.25, 0.5 } });

    // A fair gambler's ruin: from i, it wins with probability i / 4, and lasts i (4 - i) steps.
    private static readonly Chain Ruin = Chain.FromEdges(
        Edges.Of([(1, 0), (1, 2), (2, 1), (2, 3), (3, 2), (3, 4)]),
        new() { Dangling = Dangling.Stay, StateNames = ["broke", "one", "two", "three", "rich"] });

    private static readonly Chain Cycle = Chain.FromEdges(Edges.Of([(0, 1), (1, 2), (2, 0)]));

    public static void ClassesKindsAndPeriods()
    {
        ChainStructure structure = Ruin.Classify();
        True(structure is { Classes: [[0], [4], [1, 2, 3]], ClosedClasses: [[0], [4]] });
        True(structure is { TransientStates: [1, 2, 3], AbsorbingStates: [0, 4], Periodic: false });
        True(structure is { ClassOf: [0, 2, 2, 2, 1], Periods: [1, 2, 2, 2, 1], Irreducible: false });
        True(structure.Kinds is [StateKind.Absorbing, StateKind.Transient, ..]);
        True(Ruin.NamesOf(structure.RecurrentStates) is ["broke", "rich"]);
        True(Cycle.Classify() is { Periodic: true, Irreducible: true });
    }

    public static void EachClosedClassHasADistribution()
    {
        Same([0.4, 0.2, 0.4], Oz.Stationary().Distributions.Single());
        Same([1, 0, 0, 0, 0, 0, 0, 0, 0, 1], Ruin.Stationary().Distributions);
    }

    public static void TheGamblerIsAbsorbed()
    {
        Absorption ends = Ruin.Absorption();
        True(ends is { Converged: true, ClosedClasses: [[0], [4]] });
        Same([1, 0, 0.75, 0.25, 0.5, 0.5, 0.25, 0.75, 0, 1], ends.Probabilities);
        Same([0, 3, 4, 3, 0], ends.Times);
        Equal(0, Ruin.Absorption(probabilities: false).Probabilities.Length);
    }

    public static void HittingTakesNamesAndNumbers()
    {
        Same([0, 0, 1 / 3.0, 2 / 3.0, 1], Ruin.Hitting(["rich"], avoided: ["one"]).Probabilities);
        Same([Never, Never, Never, Never, 0], Ruin.Hitting([4]).Times);
        Same([0, 3, 4, 3, 0], Ruin.Hitting([0, "rich"]).Times);
    }

    public static void VisitsAreRowsOfTheFundamentalMatrix()
    {
        Same([Never, 1.5, 1, 0.5, Never], Ruin.Visits("one").Visits);
        Same([Never, 1, 2, 1, Never], Ruin.Visits(new double[,] { { 0, 0, 1, 0, 0 } }).Visits);
    }

    public static void PassageTimesInTheLandOfOz() =>
        Same([0, 4, 10 / 3.0, 8 / 3.0, 0, 8 / 3.0, 10 / 3.0, 4, 0], Oz.PassageTimes());

    public static void EigenvaluesAreComplex()
    {
        using var chain = new Chain(Weather);
        Spectrum spectrum = chain.Eigenvalues();
        Same([1, 0.4], spectrum.Values.Select(value => value.Real));
        Same([0.6, 1 / 0.6], new[] { spectrum.Gap, spectrum.RelaxationTime });
        Complex root = Complex.FromPolarCoordinates(1, 2 * Math.PI / 3);
        Near(0, (Cycle.Eigenvalues(2).Values[1] - root).Magnitude);
    }

    public static void ACycleIsNotReversible()
    {
        using var alone = new Chain(new[,] { { 1 } });
        True(Oz.Reversibility().Reversible && alone.Reversibility().Source is null);
        Balance balance = Cycle.Reversibility();
        True(balance is { Reversible: false, Imbalance: 1 } && balance.Target == (balance.Source + 1) % 3);
    }

    // After t steps, the distance is 5/6 * 0.4^t.
    public static void MixingTimesOfTwoStates()
    {
        using var chain = new Chain(Weather);
        Equal((2.0, 5.0), (chain.MixingTime().Steps, chain.MixingTime(0.01).Steps));
        Equal(Never, Cycle.MixingTime().Steps);
    }

    public static void EveryLongCallCanBeCancelled()
    {
        var token = new CancellationToken(canceled: true);
        Action[] calls =
        [
            () => Oz.Classify(cancellationToken: token),
            () => Chain.Estimate(["a", "b"], cancellationToken: token),
            () => Normalisation.LayerNorm(Weather, cancellationToken: token),
            () => Normalisation.LayerNormBackward(Weather, Weather, cancellationToken: token),
            () => Oz.Stationary(cancellationToken: token),
            () => Oz.Reversibility(cancellationToken: token),
            () => Oz.Absorption(cancellationToken: token),
            () => Oz.Hitting([0], cancellationToken: token),
            () => Oz.Visits(0, cancellationToken: token),
            () => Oz.PassageTimes(cancellationToken: token),
            () => Oz.Eigenvalues(cancellationToken: token),
            () => Oz.MixingTime(cancellationToken: token),
            () => Oz.Simulate(5, cancellationToken: token),
            () => Chain.PageRank(Edges.Of([(0, 1)]), cancellationToken: token),
        ];
        Array.ForEach(calls, call => Throws<OperationCanceledException>(call));
    }

    public static void BadArgumentsAreRefused()
    {
        Throws<InvalidArgumentException>(() => Ruin.Hitting(["fog"]), "targets has \"fog\"");
        Throws<InvalidArgumentException>(() => Oz.Hitting([0], [3]), "avoided has 3");
        Throws<InvalidArgumentException>(() => Oz.Eigenvalues(-1), "count is -1");
        Throws<InvalidArgumentException>(() => Oz.Eigenvalues(4), "count is 4");
        Throws<InvalidArgumentException>(() => Oz.MixingTime(-1), "threshold");
    }

    private static void Same(double[] expected, object actual) => Near(expected, actual);
}
