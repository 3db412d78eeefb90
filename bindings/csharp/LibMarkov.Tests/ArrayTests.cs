using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class ArrayTests
{
    public static void EveryElementTypeGoesIn()
    {
        using var model = new Model(Visible);
        Array[] inputs =
        [
            new double[] { 0, 1, 1 },
            new float[] { 0, 1, 1 },
            new long[] { 0, 1, 1 },
            new int[] { 0, 1, 1 },
            new short[] { 0, 1, 1 },
            new sbyte[] { 0, 1, 1 },
            new byte[] { 0, 1, 1 },
            new int[,] { { 0 }, { 1 }, { 1 } },
            new int[][] { [0], [1], [1] },
        ];
        foreach (Array input in inputs)
        {
            Near(Math.Log(0.5 * 0.1 * 0.5), model.Score(input).LogLikelihood);
        }
    }

    public static void SlicesAndStridesAreReadAndWrittenInPlace()
    {
        using var chain = new Chain(ArrayView.Of<double>([0.9, 0.5, 0.1, 0.5], [2, 2], [1, 2]));
        Span<double> memory = [7, 1, 0, 7];
        chain.StepInto(memory[1..3], memory[1..3], steps: 2);
        Near(new[] { 7, 0.86, 0.14, 7 }, memory.ToArray());

        using var model = new Model(Visible);
        short[] path = [9, 9, 9, 9, 9];
        model.ViterbiInto(
            ArrayView.Of<byte>([1, 5, 0, 5, 1], [3], [2]), OutputView.Of<short>(path, [3], [2]));
        Near(new[] { 1, 9, 0, 9, 1 }, path);

        float[,] probabilities = new float[2, 2];
        model.SmoothInto(new[] { 1, 0 }, probabilities);
        Near(new[] { 0, 1, 1, 0 }, probabilities, 1e-6);
    }

    public static void AnOutputMayOverlapTheObservations()
    {
        using var model = new Model(new("likelihood")
        {
            Parameters = { ["transitions"] = new[,] { { 0.5, 0.5 }, { 0.5, 0.5 } } },
        });
        // The steps are independent, so each row of probabilities is its likelihoods, normalised.
        const int Rows = 5000;
        double[] expected =
            [.. Enumerable.Range(0, Rows).SelectMany(row => new[] { row % 9 / 8.0, 1 - (row % 9 / 8.0) })];
        foreach (int shift in new[] { 0, 1001 })
        {
            double[] memory = [.. expected.Select(value => 3 * value), .. new double[shift]];
            model.SmoothInto(
                ArrayView.Of<double>(memory, [Rows, 2], [2, 1]),
                OutputView.Of(memory.AsSpan(shift), [Rows, 2]));
            Near(expected, memory[shift..]);
        }
    }

    public static void LargeArraysAreNotCopied()
    {
        using var model = new Model(Visible);
        double[,] values = new double[100_000, 1], probabilities = new double[100_000, 2];
        long before = GC.GetAllocatedBytesForCurrentThread();
        model.FilterInto(values, probabilities);
        True(GC.GetAllocatedBytesForCurrentThread() - before < 20_000);
        Near(1, probabilities[99_999, 0]);
    }

    public static void ArraysStayPutWhileTheCollectorRuns()
    {
        using var model = new Model(Visible);
        var compact = new Listener(_ => GC.Collect(2, GCCollectionMode.Forced, true, compacting: true));
        Decoding result = model.Viterbi(new(new[] { 1, 0, 1 }, [1, 2]), progress: compact);
        Near(new[] { 1, 0, 1 }, result.Path);
        Near(new[] { Math.Log(0.5), Math.Log(0.05) }, result.Scores);
    }

    public static void EmptyInputsAreAllowed()
    {
        using var model = new Model(Visible);
        Equal(0, model.Viterbi(ReadOnlySpan<double>.Empty).Path.Length);
        Near(new[] { 0, Math.Log(0.5) }, model.Score(new(new[] { 1 }, [0, 1])).Scores);
    }

    public static void ViewsCannotLeaveTheirMemory()
    {
        Throws<ArgumentException>(() => ArrayView.Of<double>([1, 2, 3], [2, 2]), "4 elements");
        Throws<ArgumentException>(() => ArrayView.Of<double>([1, 2, 3], [2], [3]), "4 elements");
        Throws<ArgumentException>(() => ArrayView.Of<double>([1, 2], [2], [1, 1]), "2 strides");
        Throws<ArgumentException>(() => ArrayView.Of<double>([], [65536, 65536, 65536, 65536]));
        Throws<ArgumentOutOfRangeException>(() => ArrayView.Of<double>([1], [2], [0]), "strides");
        Throws<ArgumentOutOfRangeException>(() => ArrayView.Of<double>([1], [-1, -1]), "shape");
    }

    public static void UnsuitableArraysAreRefused()
    {
        using var model = new Model(Visible);
        Throws<ArgumentException>(() => model.Score(new[] { 1m }), "Decimal");
        Throws<ArgumentException>(() => model.Score(new double[1, 1, 1, 1, 1]), "5 axes");
        Throws<ArgumentException>(() => model.Score(new int[][] { [0], [1, 1] }), "Row 1 has 2");
        Throws<ArgumentException>(() => model.FilterInto(new[] { 0 }, new double[][] { [0, 0] }));
        Throws<ArgumentNullException>(() => model.Score((double[])null!));
        Throws<InvalidArgumentException>(() => model.Score(default), "observations");
        Throws<InvalidArgumentException>(() => model.ViterbiInto(new[] { 0, 1 }, new int[1]), "path");
        Throws<InvalidArgumentException>(() => model.Score(new(new[] { 0 }, [])), "lengths");
    }
}
