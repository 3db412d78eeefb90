using System.Diagnostics;
using LibMarkov.Native;

namespace LibMarkov.Tests;

internal static class ExecutorTests
{
    public static void ThreeRanksWorkTogether()
    {
        var start = new ProcessStartInfo(
            Path.Combine(Program.Root, "bindings/tests/mpirun"),
            ["3", Environment.ProcessPath!, typeof(Program).Assembly.Location, Program.Root, "--rank"])
        {
            RedirectStandardOutput = true,
        };
        using Process job = Process.Start(start)!;
        string output = job.StandardOutput.ReadToEnd();
        job.WaitForExit();
        const int Skipped = 77;
        if (job.ExitCode != Skipped)
        {
            Equal((0, 3), (job.ExitCode, output.Split("passed").Length - 1));
        }
    }

    public static void AnAbsentLibraryIsExplained() => Throws<UnsupportedException>(
        () => MpiLibrary.Load(Path.Combine(Program.Root, "absent.so")), "set MARKOV_MPI_LIBRARY");

    public static void ASingleProcessIsAGroup()
    {
        var executor = new Executor();
        Equal((0, 1, 0L), (executor.Rank, executor.Ranks, executor.BytesSent));
        Equal((double.NegativeInfinity, 0.0), (executor.Max(), executor.Sum()));
        double[,] rows = { { 1, 2 }, { 3, 4 } };
        Near(new[] { 1, 2, 4, 6 }, executor.CumulativeSum(rows));
        Near(new[] { 3, 4, 3, 4 }, executor.Redistribute(rows, [0, 2]));
        Throws<InvalidArgumentException>(() => executor.Redistribute([1], [-1]), "copies[0] is -1");
        executor.Dispose();
        Throws<ObjectDisposedException>(() => executor.Sum(1));
    }

    public static void AStoppedFitResumes()
    {
        double[] nile = Program.Nile();
        using Model start = Model.Fit(nile, 3, new() { Starts = 1, MaxRounds = 1 });
        var options = new FitOptions { Start = start, MaxRounds = 12, Tolerance = -1 };
        using Model whole = Model.Fit(nile, null, options);
        DirectoryInfo folder = Directory.CreateTempSubdirectory();
        try
        {
            options = options with { Checkpoint = $"{folder}/fit", CheckpointRounds = 2, Resume = true };
            Throws<InvalidOperationException>(
                () => Model.Fit(nile, null, options, progress: new Listener(now => True(now.Round < 5))));
            using Model resumed = Model.Fit(nile, null, options);
            True(resumed.FitReport!.ResumedRounds is >= 4 and <= 6);
            Near(whole.Get("means"), resumed.Get("means"), 1e-9);
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }
}
