namespace LibMarkov.Tests;

internal static class ProgressTests
{
    public static void AFitReportsItsRoundsOnTheCallingThread()
    {
        using Model start = Model.Fit(Program.Nile(), 2);
        int caller = Environment.CurrentManagedThreadId;
        var heard = new List<ProgressInfo>();
        using Model model = Model.Fit(
            Program.Nile(), options: new() { Start = start, MaxRounds = 5, Tolerance = -1 },
            progress: new Listener(progress =>
            {
                Equal(caller, Environment.CurrentManagedThreadId);
                heard.Add(progress);
            }));
        True(heard[0] is { Fraction: 0, Round: 0, LogLikelihood: double.NaN });
        Equal(5, heard[^1].Round);
        Near(model.FitReport!.LogLikelihood, heard[^1].LogLikelihood, 1e-6);
        Near(heard.Select(item => item.Fraction).Order(), heard.Select(item => item.Fraction));
    }

    public static void StopEndsAFitWithItsBestModelAndATrainingAlike()
    {
        using Model start = Model.Fit(Program.Nile(), 2, new() { Starts = 1, MaxRounds = 1 });
        var options = new FitOptions { Start = start, Tolerance = -1 };
        using Model model = Model.Fit(
            Program.Nile(), 2, options with { OnProgress = now => StopIf(now.Round == 2) });
        True(model.FitReport is { Stopped: true, Converged: false, Rounds: 2 or 3 });
        using Model brief = Model.Fit(
            Program.Nile(), 2, options with { MaxRounds = model.FitReport!.Rounds });
        Equal(brief.ToJson(), model.ToJson());

        using Network trained = new Network(1, "dense:2")
            .Train(new double[2], new int[2], new() { OnProgress = _ => Reply.Stop });
        True(trained.TrainReport!.Stopped);
    }

    public static void StopEndsAChoiceOfStates()
    {
        var options = new FitOptions { OnProgress = now => StopIf(now.Round > 0) };
        using Model model = Model.ChooseStates(Program.Nile(), 1, 3, options);
        True(model is { FitReport.Stopped: true, Candidates: [{ States: 3 }] });
    }

    public static void AnotherThreadStopsAnEndlessFit()
    {
        using Model start = Model.Fit(Program.Nile(), 2);
        var endless = new FitOptions { Start = start, MaxRounds = 1L << 40, Tolerance = -1 };
        using var source = new CancellationTokenSource();
        var listener = new Listener(progress =>
        {
            if (progress.Round == 3)
            {
                source.CancelAfter(1);
            }
        });
        Task fit = Task.Run(
            () => Model.Fit(Program.Nile(), null, endless, null, listener, source.Token), source.Token);
        Task.WhenAny(fit).Wait(TimeSpan.FromMinutes(1));
        Equal(TaskStatus.Canceled, fit.Status);
    }
}
