using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class HybridTests
{
    private static readonly int[] States = [.. Enumerable.Range(0, 40).Select(step => step / 10 % 2)];

    private static readonly double[] Signal =
        [.. States.Select((state, step) => (2 * state) - 1 + (Math.Sin(step) / 2))];

    public static void AModelFromParametersScoresAScaledLikelihood()
    {
        using var model = new Model(new ModelSpec("network")
        {
            Layers = "dense:2",
            Parameters =
            {
                ["transitions"] = Weather,
                ["state_priors"] = new[] { 0.8, 0.2 },
                ["weights_0"] = new[,] { { 0, Math.Log(3) } },
                ["biases_0"] = new double[2],
            },
        });
        True(model is { Family: "network", Layers: "dense:2", States: 2, Columns: 1, TrainReport: null });
        Near(Math.Log(((0.25 / 0.8) + (0.75 / 0.2)) / 2), model.Score(new[] { 1 }).LogLikelihood);
        True(model.Sample(5) is { Values.Length: 0, States.Length: 5 });
        using Network network = model.GetNetwork();
        model.Dispose();
        Near(new[] { 0.25, 0.75 }, network.Predict(new[] { 1 }));
    }

    public static void OtherFamiliesHaveNoNetwork()
    {
        using var model = new Model(Visible);
        True(model.Layers is null);
        Throws<InvalidArgumentException>(() => model.GetNetwork(), "categorical");
    }

    public static void AFitDecodesItsLabels()
    {
        using var start = new Network(4, "dense:2");
        var options = new HybridOptions
        {
            Before = 2,
            After = 1,
            Transitions = Weather,
            Initial = new[] { 0.75, 0.25 },
            Training = new() { LearningRate = 0.1, Epochs = 100 },
        };
        using Model model = Model.FitHybrid(start, new(Signal) { Labels = States }, options);
        Near(States, model.Viterbi(Signal).Path);
        Near(new[] { 2, 1 }, model.Get("window"));
        Near(Weather, model.Get("transitions"));
        Near(options.Initial, model.Get("initial"));
        True(model.TrainReport is { Batches: 100, Stopped: false });
        using Model loaded = Model.FromJson(model.ToJson());
        Equal(model.Score(Signal).LogLikelihood, loaded.Score(Signal).LogLikelihood);
    }

    public static void ZeroRoundsAreNone()
    {
        Equal(2, FitPartly(new() { Rounds = 0, Training = new() { Epochs = 2 } }).Batches);
        Equal(4, FitPartly(new() { Rounds = 1, Training = new() { Epochs = 2 } }).Batches);
        Equal(8, FitPartly(new() { Training = new() { Epochs = 2 } }).Batches);
    }

    public static void CallbacksStopAFit()
    {
        var stopping = new TrainOptions { OnBatch = batch => StopIf(batch.Batch == 12) };
        TrainReport report = FitPartly(new() { Training = stopping });
        True(report is { Batches: 13, Stopped: true });
        var error = new FormatException("mine");
        var throwing = new HybridOptions { Training = new() { OnBatch = _ => throw error } };
        Equal(error, Throws<FormatException>(() => FitPartly(throwing)));
        Throws<OperationCanceledException>(() => FitPartly(null, new(canceled: true)));
    }

    private static TrainReport FitPartly(HybridOptions? options, CancellationToken token = default)
    {
        using var start = new Network(1, "dense:2");
        int[] labels = [.. States.Select((state, step) => step % 3 == 0 ? state : -1)];
        using Model model = Model.FitHybrid(start, new(Signal) { Labels = labels }, options, null, token);
        return model.TrainReport!;
    }
}
