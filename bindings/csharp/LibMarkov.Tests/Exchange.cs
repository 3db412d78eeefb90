using System.Globalization;

namespace LibMarkov.Tests;

/// <summary>C#'s side of bindings/tests/exchange.py.</summary>
internal static class Exchange
{
    private const string Layers = "batch_norm,dense:4,tanh,dense:2";

    public static void Save(string folder)
    {
        double[] volumes = Program.Nile();
        int[] eras = [.. Enumerable.Repeat(0, 28), .. Enumerable.Repeat(1, 72)];
        var training = new TrainOptions { LearningRate = 0.01, Epochs = 20, BatchSize = 25, Seed = 2 };
        using Model model = Model.Fit(volumes, 2);
        model.Save($"{folder}/model.json");
        using Network single = new(1, Layers, seed: 1), pair = new(2, Layers, seed: 1);
        using Model hybrid = Model.FitHybrid(
            pair, new(volumes) { Labels = eras }, new() { Before = 1, Training = training });
        hybrid.Save($"{folder}/hybrid.json");
        using Network trained = single.Train(volumes, eras, training);
        trained.Save($"{folder}/network.json");
    }

    public static void Load(string folder)
    {
        double[] volumes = Program.Nile();
        using Model model = Model.Load($"{folder}/model.json"), hybrid = Model.Load($"{folder}/hybrid.json");
        using Network network = Network.Load($"{folder}/network.json");
        double[] results =
        [
            model.Score(volumes).LogLikelihood,
            hybrid.Score(volumes).LogLikelihood,
            .. network.Predict(volumes).Cast<double>(),
        ];
        Array.ForEach(results, value => Console.WriteLine(value.ToString(CultureInfo.InvariantCulture)));
    }
}
