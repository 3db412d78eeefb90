using static LibMarkov.Normalisation;

namespace LibMarkov.Tests;

internal static class NormalisationTests
{
    public static void TrainingUsesAndRecordsTheBatchsMoments()
    {
        // Each channel's variance is 9, and the epsilon makes the divisor 5.
        var options = new NormOptions
        {
            Training = true,
            Epsilon = 16,
            Scale = new[] { 5, 10 },
            Shift = new[] { 0, 1 },
            RunningMean = new double[2],
            RunningVariance = new float[] { 2, 4 },
            RunningRate = 0.5,
            BatchMean = new double[2],
            BatchVariance = new double[2],
        };
        Near(new[] { -3, 7, 3, -5 }, (double[,])BatchNorm(new[,] { { 1, 16 }, { 7, 10 } }, options));
        Near(new[] { 4, 13, 9, 9 }, new[] { options.BatchMean, options.BatchVariance });
        Near(new[] { 2, 6.5, 10, 11 }, new[] { options.RunningMean, options.RunningVariance });
        BatchNorm(new[,] { { 1, 16 }, { 7, 10 } }, options with { RunningRate = 0 });
        Near(new[] { 2, 6.5, 10, 11 }, new[] { options.RunningMean, options.RunningVariance });
    }

    public static void InferenceUsesTheRunningMomentsInEitherLayout()
    {
        var options = new NormOptions
        {
            RunningMean = new[] { 1, 2 },
            RunningVariance = new[] { 3, 15 },
            Epsilon = 1,
        };
        float[,,] input = { { { 3, 6 }, { 10, 14 } } };
        Near(new[] { 1, 1, 4.5, 3 }, (float[,,])BatchNorm(input, options));
        Near(new[] { 1, 2.5, 2, 3 }, BatchNorm(input, options with { ChannelsFirst = true }));
    }

    public static void LayersNormaliseInPlace()
    {
        using var engine = new Engine("reference");
        double[] rows = [1, 7, 16, 10];
        double usual = 3 / Math.Sqrt(9 + 1e-5);
        Near(new[] { -usual, usual, usual, -usual }, LayerNorm(ArrayView.Of<double>(rows, [2, 2])));
        NormReport done = LayerNormInto(
            ArrayView.Of<double>(rows, [2, 2]), OutputView.Of<double>(rows, [2, 2]), new() { Epsilon = 16 },
            engine);
        Near(new[] { -0.6, 0.6, 0.6, -0.6 }, rows);
        True(done is { Seconds: > 0, Report.Backend: "reference" });
    }

    public static void GradientsMatchFiniteDifferences()
    {
        double[,,] input = { { { 1, 4, 2 }, { 0, -3, 5 } }, { { 2, 2, 7 }, { 1, 6, -1 } } };
        double[,,] slopes = { { { 3, -1, 2 }, { 1, 0, 4 } }, { { -2, 5, 1 }, { 2, 2, -3 } } };
        var batch = new NormOptions
        {
            Training = true,
            ChannelsFirst = true,
            Scale = new[] { 2, 0.5 },
            Shift = new double[2],
        };
        var layer = new NormOptions { Scale = new[] { 2, 0.5, -1 }, Shift = new double[3] };
        void Compare(NormGradients found, NormOptions options, Func<Array> forward)
        {
            double Total() => forward().Cast<double>().Zip(slopes.Cast<double>(), (y, by) => y * by).Sum();
            Near(Differences(input, Total), (double[,,])found.Input, 1e-7);
            Near(Differences(options.Scale!, Total), found.Scale, 1e-7);
            Near(Differences(options.Shift!, Total), found.Shift, 1e-7);
        }
        Compare(BatchNormBackward(input, slopes, batch), batch, () => BatchNorm(input, batch));
        Compare(LayerNormBackward(input, slopes, layer), layer, () => LayerNorm(input, layer));

        double[] byChannel = new double[2], byColumn = new double[3];
        BatchNormBackwardInto(input, slopes, batch, shiftGradient: byChannel);
        LayerNormBackwardInto(input, slopes, layer, shiftGradient: byColumn);
        Near(new[] { 8, 6, 4, 6, 4 }, new[] { byChannel, byColumn });
    }

    public static void BadInputIsNamed()
    {
        double[,] input = new double[2, 2];
        Throws<InvalidArgumentException>(() => LayerNorm(input, new() { Epsilon = 0 }), "Epsilon");
        Throws<InvalidArgumentException>(() => BatchNorm(input, new()), "running_mean");
        Throws<InvalidArgumentException>(() => LayerNorm(input, new() { Training = true }), "options");
        Throws<InvalidArgumentException>(() => LayerNormBackward(input, new double[2, 3]), "output_gradient");
        Throws<InvalidArgumentException>(
            () => BatchNormBackward(new double[2], new double[2], new() { ChannelsFirst = true }), "input");
    }

    /// <summary>The central differences of the total by each element, which is moved in place.</summary>
    private static double[] Differences(Array values, Func<double> total)
    {
        const double Step = 1e-5;
        double[] original = [.. values.Cast<double>()];
        double At(int index, double change)
        {
            double[] moved = [.. original];
            moved[index] += change;
            Buffer.BlockCopy(moved, 0, values, 0, Buffer.ByteLength(values));
            return total();
        }
        double[] found = [.. original.Select((_, index) => (At(index, Step) - At(index, -Step)) / 2 / Step)];
        At(0, 0);
        return found;
    }
}
