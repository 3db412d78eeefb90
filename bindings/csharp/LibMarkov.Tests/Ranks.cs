namespace LibMarkov.Tests;

/// <summary>Runs on three ranks, of which the middle one has no data.</summary>
internal static class Ranks
{
    private static readonly Executor World = Executor.Mpi();

    public static void Run()
    {
        Connect();
        Reduce();
        Move();
        FitAndScore();
        Filter();
        Fail();
        Console.WriteLine($"rank {World.Rank} passed");
    }

    private static T Own<T>(T first, T second, T third) => new[] { first, second, third }[World.Rank];

    private static void Connect()
    {
        Equal((3, 3, World.Rank), (World.Ranks, World.NodeRanks, World.NodeRank));
        using Executor self = Executor.Mpi(1); // MPI_COMM_SELF, in Open MPI.
        Equal(1, self.Ranks);
        Throws<InvalidArgumentException>(() => Executor.Mpi(1L << 40), "too large for a Fortran handle");
    }

    private static void Reduce()
    {
        double[] part = Own<double[]>([1, 2], [], [4]);
        Near(7, World.Sum(part));
        Near(Own<double[]>([1, 3], [], [7]), World.CumulativeSum(part));
        Near(1000 + Math.Log(3), World.LogSumExp(1000));
        Near(new[] { 2, 4 }, World.Max(Own(new[,] { { 1.0, 4 } }, new double[0, 2], new[,] { { 2.0, 2 } })));
        True(World.BytesSent > World.Exchanges && World.Exchanges > 0);
    }

    private static void Move()
    {
        long[] wide = [World.Rank == 2 ? long.MaxValue : 0];
        World.Broadcast(wide, root: 2);
        Equal(long.MaxValue, wide[0]);
        Near(Own<int[]>([], [0, 1, 2], []), World.Gather([World.Rank], root: 1));
        int[][] items = World.Redistribute(
            Own<int[][]>([[1, 2], [3]], [], [[], [4]]), Own<long[]>([4, 0], [], [1, 1]));
        Equal(Own("12,12", "12,12", ",4"), string.Join(',', items.Select(item => string.Concat(item))));
    }

    private static void FitAndScore()
    {
        double[] nile = Program.Nile(), share = Own(nile[..30], [], nile[30..]);
        double mean = nile.Average(), variance = nile.Average(value => Math.Pow(value - mean, 2));
        using Model model = Model.Fit(share, 1, new() { Executor = World });
        Near(mean, model.Get("means"), 1e-9);
        Near(-50 * (Math.Log(2 * Math.PI * variance) + 1), model.Score(share, World).LogLikelihood, 1e-9);
    }

    private static void Filter()
    {
        var model = new StochasticVolatility(0, 0.9, 0.5);
        double[] series = [1, -3, 0.1];
        var options = new ParticleOptions { Particles = 100, ResampleBelow = 1, KeepParticles = true };
        Filtered shared = ParticleFilter.Run(model, series, options with { Executor = World });
        Near(ParticleFilter.Run(model, series, options).Particles!, World.Gather(shared.Particles!), 0);
    }

    private static void Fail()
    {
        double[][] rows = Own<double[][]>([[1], [2]], [[3]], [[1], [2, 3]]);
        using Model model = Model.Fit(Program.Nile(), 1);
        var options = new FitOptions { Executor = World };
        FailsOnLast<ArgumentException>(() => Model.Fit(rows, 1, options), "Row 1 has 2");
        FailsOnLast<ArgumentException>(() => Model.ChooseStates(rows, 1, 2, options), "Row 1 has 2");
        FailsOnLast<ArgumentException>(() => model.Score(rows, World), "Row 1 has 2");
        FailsOnLast<ArgumentException>(
            () => ParticleFilter.Run(new StochasticVolatility(0, 0, 1), rows, new() { Executor = World }),
            "Row 1 has 2");
        FailsOnLast<ArgumentException>(() => World.Gather(Own<int[][]>([], [], [null!])), "Item 0");
        if (World.Rank == 2)
        {
            model.Dispose();
        }
        FailsOnLast<ObjectDisposedException>(() => model.Score(Program.Nile(), World), "");

        var broken = new ParticleModel(
            batch => batch.Normals.CopyTo(batch.Particles),
            _ => True(World.Rank != 2),
            batch => batch.LogDensities.Clear());
        Throws(
            World.Rank == 2 ? typeof(InvalidOperationException) : typeof(OperationCanceledException),
            () => ParticleFilter.Run(broken, new double[2], new() { Executor = World }), []);
        Near(3, World.Sum(1));
    }

    private static void FailsOnLast<T>(Action action, string fragment) => Throws(
        World.Rank == 2 ? typeof(T) : typeof(InvalidArgumentException), action,
        [fragment, World.Rank == 2 ? "" : $"rank 2: {typeof(T).Name}"]);
}
