namespace LibMarkov.Tests;

internal static class NetworkTests
{
    private static readonly double[] X = [1, 2], Y = [3, 5];

    public static void AClassifierMatchesItsClosedForm()
    {
        double[,] weights = { { 1, -1 }, { 0, 2 }, { 0, 0 } };
        using var network = new Network(3, "dense:2", parameters: new Dictionary<string, Array>
        {
            ["weights_0"] = weights,
            ["biases_0"] = new[] { 0, Math.Log(3) },
        });
        True(network is { Inputs: 3, Outputs: 2, Layers: "dense:2", LossName: "cross_entropy" });
        Equal("weights_0 biases_0", string.Join(' ', network.ParameterNames));
        Near(weights, (double[,])network.Get("weights_0"));
        Near(new[] { 0, Math.Log(3) }, (double[])network.Get("biases_0"));

        int[,] inputs = { { 0, 0, 7 }, { 1, 1, 0 } };
        Near(new[] { 0.25, 0.75, 0.25, 0.75 }, network.Predict(inputs));
        Near(Math.Log(4), network.Loss(inputs, new[] { 0, -1 }).Loss);
        Near(Math.Log(16.0 / 3) / 2, network.Loss(inputs, new[,] { { 1, 0 }, { 0, 1 } }).Loss);
        // The weights times (probabilities - target).
        Near(new[] { -1.5, 1.5, 0, 0, 0, 0 }, network.InputGradient(inputs, new[] { 0, -1 }));
    }

    public static void ARecurrentLayerBeginsEachSequenceAfresh()
    {
        using var network = new Network(1, "recurrent:1", "squared_error", 0, new Dictionary<string, Array>
        {
            ["weights_0"] = new[,] { { 1 } },
            ["recurrent_weights_0"] = new[,] { { 2 } },
            ["biases_0"] = new[] { 0 },
        });
        using var data = new Data(new(new[] { 1, 0, 0 }, [2, 1]));
        Near(new[] { Math.Tanh(1), Math.Tanh(2 * Math.Tanh(1)), 0 }, network.Predict(data));
        using Network cut = network.Train(data, new double[3], new() { Span = 1, BatchSize = 1, Epochs = 1 });
        Equal(3, cut.TrainReport!.Batches);
    }

    public static void OutputsMayBeNarrowOrOverlapTheInputs()
    {
        using var engine = new Engine("reference");
        using Network line = Line(engine);
        float[] narrow = new float[2];
        Equal("reference", line.PredictInto(X, narrow).Backend);
        Near(X, narrow);
        double[] shared = [1, 2, 0];
        line.PredictInto(shared.AsSpan(0, 2), shared.AsSpan(1));
        Near(new[] { 1, 1, 2 }, shared);
        double[] targets = [.. Y];
        line.InputGradientInto(X, targets, targets);
        Near(new[] { -4, -6 }, targets);
    }

    // From y = x, the mean loss is 6.5, and its slope is -8 by the weight and -5 by the bias.
    public static void EachOptimiserTakesItsTextbookSteps()
    {
        using Network line = Line();
        var once = new TrainOptions { LearningRate = 0.1, Epochs = 1 };
        using Network plain = line.Train(X, Y, once with { Optimiser = "sgd", Momentum = 0 });
        Near(new[] { 1.8, 0.5 }, Coefficients(plain));
        True(plain.TrainReport is { Batches: 1, Loss: 6.5, Seconds: > 0, Stopped: false });
        using Network adam = line.Train(X, Y, once);
        Near(new[] { 1.1, 0.1 }, Coefficients(adam), 1e-8);
        // The second slopes are -2.5 and -1.6, and half of the first ones is added.
        using Network heavy = line.Train(
            X, Y, once with { Optimiser = "momentum", Momentum = 0.5, Epochs = 2 });
        Near(new[] { 2.45, 0.91 }, Coefficients(heavy));
        Near(new[] { 1, 0 }, Coefficients(line));
        True(line.TrainReport is null);
    }

    public static void SeedsOrderAndRunningRateTakeEffect()
    {
        using var start = new Network(1, "batch_norm,dense:2", seed: 1);
        using var other = new Network(1, "batch_norm,dense:2", seed: 2);
        True(start.ToJson() != other.ToJson());
        string Trained(TrainOptions options)
        {
            using Network trained = start.Train(Program.Nile(), new int[100], options with { BatchSize = 9 });
            return trained.ToJson();
        }
        Equal(Trained(new() { Seed = 1 }), Trained(new() { Seed = 1 }));
        True(Trained(new() { Seed = 1 }) != Trained(new() { Seed = 2 }));
        True(Trained(new() { KeepOrder = true }) != Trained(new()));
        using Network moved = start.Train(Y, new int[2], new() { Epochs = 1, RunningRate = 0.5 });
        Near(2, moved.Get("running_mean_0"));
    }

    public static void TheCallbackHearsEachBatchAndCanStop()
    {
        using Network line = Line();
        int caller = Environment.CurrentManagedThreadId;
        var heard = new List<TrainBatch>();
        var fractions = new List<double>();
        var options = new TrainOptions { BatchSize = 1, KeepOrder = true, Epochs = 2 };
        Reply Hear(TrainBatch batch)
        {
            Equal(caller, Environment.CurrentManagedThreadId);
            heard.Add(batch);
            return StopIf(batch.Batch == 3);
        }
        using Network stopped = line.Train(
            X, Y, options with { Epochs = 5, OnBatch = Hear },
            new Listener(progress => fractions.Add(progress.Fraction)));
        Near(new[] { 0, 1, 2, 3 }, heard.Select(batch => batch.Batch));
        Near(new[] { 0, 0, 1, 1 }, heard.Select(batch => batch.Epoch));
        True(heard[0] is { Batches: 10, Loss: 4, Seconds: > 0 });
        Equal(0, fractions[0]);
        True(stopped.TrainReport is { Batches: 4, Stopped: true });
        using Network brief = line.Train(X, Y, options);
        Equal(brief.ToJson(), stopped.ToJson());
    }

    public static void ACallbacksExceptionComesBackAsItself()
    {
        using Network line = Line();
        var error = new FormatException("mine");
        int calls = 0;
        var options = new TrainOptions { OnBatch = _ => ++calls == 2 ? throw error : Reply.Continue };
        Equal(error, Throws<FormatException>(() => line.Train(X, Y, options)));
        Equal(2, calls);
        Equal(error, Throws<FormatException>(() => line.Train(X, Y, null, new Listener(_ => throw error))));
        Equal(error, Throws<FormatException>(() => line.Predict(X, new Listener(_ => throw error))));
    }

    public static void ATokenCancels()
    {
        using Network line = Line();
        using var source = new CancellationTokenSource();
        Reply Cancel(TrainBatch _)
        {
            source.Cancel();
            return Reply.Continue;
        }
        var endless = new TrainOptions { Epochs = 1 << 24, OnBatch = Cancel };
        Throws<OperationCanceledException>(() => line.Train(X, Y, endless, null, source.Token));
        Throws<OperationCanceledException>(() => line.Loss(X, Y, null, source.Token));
    }

    public static void ZeroIsNeverTheDefault()
    {
        using Network line = Line();
        foreach ((string name, TrainOptions options) in new Dictionary<string, TrainOptions>
        {
            ["Epochs"] = new() { Epochs = 0 },
            ["BatchSize"] = new() { BatchSize = 0 },
            ["Span"] = new() { Span = 0 },
        })
        {
            Throws<InvalidArgumentException>(() => line.Train(X, Y, options), $"{name} is 0");
        }
        using Network still = line.Train(X, Y, new() { LearningRate = 0 });
        Near(new[] { 1, 0 }, Coefficients(still));
        using Network plain = line.Train(X, Y, new() { Optimiser = "sgd" });
        using Network light = line.Train(X, Y, new() { Optimiser = "momentum", Momentum = 0 });
        Near(Coefficients(plain), Coefficients(light));
    }

    public static void BadInputIsNamed()
    {
        using Network line = Line();
        Throws<InvalidArgumentException>(() => _ = new Network(1, "dense:2,swish"), "swish");
        Throws<InvalidArgumentException>(() => line.Get("weights"), "weights_0");
        Throws<InvalidArgumentException>(() => line.Predict(new double[2, 3]), "columns");
        Throws<InvalidArgumentException>(() => line.Loss(X, new double[3]), "targets");
        Throws<InvalidArgumentException>(() => line.Train(X, Y, new() { Optimiser = "newton" }), "newton");
        Throws<InvalidArgumentException>(() => line.Train(X, Y, new() { Epochs = -1 }), "epochs");
        Throws<MarkovFormatException>(() => Network.FromJson("{}"));
    }

    public static void FilesKeepEveryBit()
    {
        using var network = new Network(1, "dense:3,layer_norm,relu,dense:2", "squared_error", seed: 5);
        string path = Path.GetTempFileName();
        network.Save(path);
        using Network loaded = Network.Load(path), parsed = Network.FromJson(File.ReadAllText(path));
        File.Delete(path);
        Equal(network.ToJson(), loaded.ToJson());
        Near(network.Predict(X), parsed.Predict(X), 0);
        Throws<MarkovIOException>(() => Network.Load(path));
    }

    public static void DisposingDuringTrainingWaitsForIt()
    {
        var engine = new Engine();
        Network line = Line(engine);
        engine.Dispose();
        using Network trained = line.Train(X, Y, null, new Listener(_ => line.Dispose()));
        True(trained.Loss(X, Y).Loss < 6.5);
        Throws<ObjectDisposedException>(() => line.Get("weights_0"));
        Throws<ObjectDisposedException>(() => line.Predict(X));
    }

    private static Network Line(Engine? engine = null) => new(
        1, "dense:1", "squared_error", 0,
        new Dictionary<string, Array> { ["weights_0"] = new[,] { { 1 } }, ["biases_0"] = new[] { 0 } },
        engine);

    private static Array[] Coefficients(Network line) => [line.Get("weights_0"), line.Get("biases_0")];
}
