using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static LibMarkov.Tests.Examples;

namespace LibMarkov.Tests;

internal static class LifetimeTests
{
    public static void DisposedObjectsAreRefused()
    {
        var model = new Model(Visible);
        var data = new Data(new[] { 0, 1 });
        var chain = new Chain(Weather);
        data.Dispose();
        Throws<ObjectDisposedException>(() => model.Score(data));
        model.Dispose();
        model.Dispose();
        chain.Dispose();
        Throws<ObjectDisposedException>(() => model.ToJson());
        Throws<ObjectDisposedException>(() => Model.Fit(new[] { 0 }, 2, new() { Start = model }));
        Throws<ObjectDisposedException>(() => chain.Step([1, 0]));
    }

    public static void DisposingDuringACallWaitsForIt()
    {
        var model = new Model(Visible);
        var data = new Data(new[] { 1, 0, 1 });
        var dispose = new Listener(_ =>
        {
            model.Dispose();
            data.Dispose();
        });
        Near(new[] { 1, 0, 1 }, model.Viterbi(data, progress: dispose).Path);
    }

    public static void ABorrowedMatrixLivesAsLongAsItsChain()
    {
        (Chain chain, WeakReference matrix) = Borrow();
        Collect();
        True(matrix.IsAlive);
        Near(new[] { 0.86, 0.14 }, chain.Step([1, 0], 2));
        chain.Dispose();
        Collect();
        True(!matrix.IsAlive);
    }

    public static void DisposedCyclesHoldMemoryFlat() => HoldsMemoryFlat(item => item.Dispose());

    public static void DroppedCyclesHoldMemoryFlat() => HoldsMemoryFlat(_ => { });

    // The managed objects are too small to prompt a collection by themselves.
    public static void LargeDroppedDataIsCollectedUnasked()
    {
        double[] values = new double[250_000];
        long before = NativeBytes(), most = 0;
        for (int cycle = 0; cycle < 400; cycle++)
        {
            _ = new Data(values);
            GC.WaitForPendingFinalizers();
            most = Math.Max(most, NativeBytes() - before);
        }
        True(most < 400L * Buffer.ByteLength(values) / 2, $"memory grew by {most} bytes");
    }

    private static void HoldsMemoryFlat(Action<IDisposable> drop)
    {
        long BytesAfter(int cycles)
        {
            for (int cycle = 0; cycle < cycles; cycle++)
            {
                var engine = new Engine("cpu", threads: 1);
                var model = new Model(Visible, engine);
                var data = new Data(new(new[] { 0, 1, 1 }, [1, 2]), engine);
                model.Score(data, new Listener(_ => { }));
                Array.ForEach([engine, model, data, Chain.Borrow(Weather, engine: engine)], drop);
            }
            Collect();
            return NativeBytes() + GC.GetTotalMemory(forceFullCollection: true);
        }

        long before = BytesAfter(20_000);
        long growth = BytesAfter(100_000) - before;
        // Leaking even the smallest allocation in each cycle would be 2.4 MB.
        True(growth < 2_000_000, $"memory grew by {growth} bytes");
        Console.WriteLine($"100,000 cycles changed the memory in use by {growth} bytes");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static (Chain, WeakReference) Borrow()
    {
        double[,] matrix = Weather;
        return (Chain.Borrow(matrix), new WeakReference(matrix));
    }

    private static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
    }

    /// <summary>What malloc has handed out, which unlike the resident size has no slack.</summary>
    private static unsafe long NativeBytes()
    {
        const int Mapped = 4, InUse = 7;
        MallocInfo info = mallinfo2();
        return info.Fields[Mapped] + info.Fields[InUse];
    }

    [DllImport("libc")]
    private static extern MallocInfo mallinfo2();

    private unsafe struct MallocInfo
    {
        public fixed long Fields[10];
    }
}
