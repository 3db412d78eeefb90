using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class EngineTests
{
    public static void ThePackageAndTheLibraryShareAVersion() =>
        Equal(typeof(Engine).Assembly.GetName().Version!.ToString(3), Engine.Version);

    public static void TheCpuIsListedFirst() =>
        True(Engine.Devices()[0] is { Id: "cpu", Kind: "cpu", ComputeUnits: > 0, HasFloat64: true });

    public static void SettingsShowInTheReport()
    {
        using var engine = new Engine("cpu", Precision.Float32, threads: 1);
        engine.Set("instruction_set", "baseline");
        engine.Set("shape", "medium");
        using var model = new Model(Visible, engine);
        Report report = model.Score(new[] { 0, 1 }).Report;
        Equal(("cpu", "baseline", "medium"), (report.Backend, report.InstructionSet, report.Shape));
        Equal(0, engine.DeviceMemory);
        Throws<InvalidArgumentException>(() => engine.Set("colour", "red"), "colour");
    }

    public static void ChildrenOutliveTheirEngine()
    {
        var engine = new Engine("reference");
        using var chain = new Chain(Weather, engine: engine);
        using var model = new Model(Visible, engine);
        using var data = new Data(new[] { 0, 0, 1, 0 }, engine);
        engine.Dispose();
        Throws<ObjectDisposedException>(() => _ = new Model(Visible, engine));
        Equal("reference", chain.Converge().Report.Backend);
        Equal("reference", Model.Fit(data, 1).FitReport!.Report.Backend);
        Model refitted = Model.Fit(new[] { 0, 1, 0 }, options: new() { Start = model });
        Equal("reference", refitted.FitReport!.Report.Backend);
    }

    public static void TheDefaultEngineSurvivesDisposal()
    {
        Engine.Default.Dispose();
        Equal(2, new Chain(Weather).States);
    }

    public static void ThreadsShareAModelAndKeepTheirOwnErrors()
    {
        using var model = new Model(Visible);
        Parallel.For(1000, 1400, new() { MaxDegreeOfParallelism = 4 }, symbol =>
        {
            Throws<InvalidArgumentException>(() => model.Score(new[] { symbol }), $"{symbol}");
            Near(Math.Log(0.5), model.Score(new[] { symbol % 2 }).LogLikelihood);
        });
    }
}
