using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class ModelTests
{
    // Cobb (1978) puts the change between 1898 and 1899, with means of 1097.75 and 849.97.
    public static void TheNileChangesIn1899()
    {
        using var data = new Data(Program.Nile());
        Equal((100L, 1L, 1L), (data.Rows, data.Columns, data.Sequences));
        using Model model = Model.Fit(data, 2);
        Near(Enumerable.Range(1871, 100).Select(year => year < 1899 ? 1 : 0), model.Viterbi(data).Path);
        Near(new[] { 849.97, 1097.75 }, model.GetVector("means"), 1);
        True(model.FitReport!.Converged);
        Near(model.Score(data).LogLikelihood, model.FitReport.LogLikelihood, 1e-8);
    }

    public static void KnownStatesNameTheStatesOfAFit()
    {
        var observations = new Observations(new double[] { 9, 11, 1, 3 })
        {
            Labels = new[] { 0, 0, 1, -1 },
            Allowed = new byte[,] { { 1, 1 }, { 1, 1 }, { 1, 1 }, { 0, 1 } },
        };
        using Model model = Model.Fit(observations, 2);
        Near(new[] { 10.0, 2.0 }, model.GetVector("means"), 1e-9);
        Equal(1L, model.FitReport!.Rounds);
    }

    public static void AModelDescribesItselfAfterSavingAndLoading()
    {
        using var model = new Model(Visible with { ColumnNames = ["ciel"], SymbolNames = ["été", "雨"] });
        string path = Path.Combine(Path.GetTempPath(), $"modèle-{Guid.NewGuid()}.json");
        try
        {
            model.Save(path);
            Equal(File.ReadAllText(path), model.ToJson());
            foreach (Model copy in new[] { Model.Load(path), Model.FromJson(model.ToJson()) })
            {
                Equal(("categorical", null), (copy.Family, copy.Covariance));
                Equal((2, 1, 2, 5L), (copy.States, copy.Columns, copy.Symbols, copy.FreeParameters));
                True(copy.ColumnNames is ["ciel"] && copy.SymbolNames is ["été", "雨"]);
                True(copy.ParameterNames is ["initial", "transitions", "probabilities"]);
                Near(Weather, (double[,])copy.Get("transitions"));
            }
        }
        finally
        {
            File.Delete(path);
        }
    }

    public static void WithLeavesTheOriginalAlone()
    {
        using var model = new Model(Visible);
        using Model changed = model.With("initial", new[] { 1, 0 });
        Near(new[] { 1, 0 }, changed.GetVector("initial"));
        Near(new[] { 0.5, 0.5 }, model.GetVector("initial"));
        Throws<InvalidArgumentException>(() => model.Get("means"), "means");
    }

    public static void FitOptionsArrive()
    {
        var options = new FitOptions
        {
            Family = "categorical",
            SymbolNames = ["a", "b", "c"],
            Priors = { ["probabilities"] = new[] { 1.0 } },
        };
        using Model smoothed = Model.Fit(new[] { 0, 0, 1 }, 1, options);
        Near(new[] { 3 / 6.0, 2 / 6.0, 1 / 6.0 }, smoothed.Get("probabilities"));

        using Model floored = Model.Fit(Program.Nile(), 2, new()
        {
            Covariance = "diag",
            Initial = InitialDistribution.Uniform,
            VarianceFloor = 1e6,
            Starts = 3,
        });
        Near(new[] { 1e6, 1e6 }, floored.Get("covariances"), 1e-6);
        Near(new[] { 0.5, 0.5 }, floored.Get("initial"));
        Equal(("diag", 3L), (floored.Covariance, floored.FitReport!.Starts));
    }

    public static void SamplesFollowTheSeed()
    {
        using var model = new Model(Visible);
        int[] states = new int[200];
        model.SampleInto(states: states, seed: 1);
        Near(states, model.Sample(200, seed: 1).Values);
        True(!states.SequenceEqual(model.Sample(200, seed: 2).States));
    }

    public static void LikelihoodModelsSampleStatesAlone()
    {
        using var model = new Model(new("likelihood")
        {
            Parameters =
            {
                ["initial"] = new[] { 1, 0 },
                ["transitions"] = new[,] { { 0, 1 }, { 1, 0 } },
            },
        });
        Sample draws = model.Sample(3);
        Near(new[] { 0, 1, 0 }, draws.States);
        Equal((3, 0), (draws.Values.GetLength(0), draws.Values.GetLength(1)));
    }

    public static void TextIsNeverCutShort() =>
        Throws<ArgumentException>(() => Model.Load("model\0.json"), "path");
}
