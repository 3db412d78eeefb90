using System.Runtime.InteropServices;
using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

// The calls that move values, which keep their type and their bits.
public sealed unsafe partial class Executor
{
    /// <summary>Copies the root's array over those of the others, which have its type and shape.</summary>
    public void Broadcast(Array values, int root = 0)
    {
        using var call = new NativeCall();
        markov_array* array = null;
        Together(() => { array = call.PinArray(values); });
        call.Check(markov_executor_broadcast(Handle, root, array));
    }

    /// <summary>Brings the items of all ranks together, in order.</summary>
    /// <param name="values">This rank's items: elements, rows, or arrays of any lengths.</param>
    /// <param name="root">The rank that gets them, while the others get none. Null means all.</param>
    public T[] Gather<T>(T[] values, int? root = null) where T : unmanaged =>
        (T[])Move<T>(values, Gathering(root));

    /// <inheritdoc cref="Gather{T}(T[], int?)"/>
    public T[,] Gather<T>(T[,] values, int? root = null) where T : unmanaged =>
        (T[,])Move<T>(values, Gathering(root));

    /// <inheritdoc cref="Gather{T}(T[], int?)"/>
    public T[][] Gather<T>(T[][] values, int? root = null) where T : unmanaged =>
        (T[][])Move<T>(values, Gathering(root));

    /// <summary>
    /// Repeats each item, and gives this rank's share of the copies: of T in order, rank r of R gets
    /// those from r T / R up to (r + 1) T / R.
    /// </summary>
    /// <param name="values">This rank's items: elements, rows, or arrays of any lengths.</param>
    /// <param name="copies">How many of each.</param>
    public T[] Redistribute<T>(T[] values, long[] copies) where T : unmanaged =>
        (T[])Move<T>(values, Redistributing, copies);

    /// <inheritdoc cref="Redistribute{T}(T[], long[])"/>
    public T[,] Redistribute<T>(T[,] values, long[] copies) where T : unmanaged =>
        (T[,])Move<T>(values, Redistributing, copies);

    /// <inheritdoc cref="Redistribute{T}(T[], long[])"/>
    public T[][] Redistribute<T>(T[][] values, long[] copies) where T : unmanaged =>
        (T[][])Move<T>(values, Redistributing, copies);

    private delegate markov_status Movement(
        markov_array* values, markov_array* lengths, markov_array* copies, out markov_items items);

    private Movement Gathering(int? root) =>
        (markov_array* values, markov_array* lengths, markov_array* _, out markov_items items) =>
            markov_executor_gather(Handle, root ?? -1, values, lengths, out items);

    private markov_status Redistributing(
        markov_array* values, markov_array* lengths, markov_array* copies, out markov_items items) =>
        markov_executor_redistribute(Handle, values, lengths, copies, out items);

    private Array Move<T>(Array values, Movement movement, long[]? copies = null) where T : unmanaged
    {
        using var call = new NativeCall();
        var jagged = values as T[][];
        markov_array* elements = null, lengths = null, counts = null;
        Together(() =>
        {
            lengths = call.PinArray(jagged?.Select(LengthOf).ToArray());
            elements = call.PinArray(jagged?.SelectMany(item => item).ToArray() ?? values);
            counts = call.PinArray(copies);
        });
        call.Check(movement(elements, lengths, counts, out markov_items items));
        using (items)
        {
            var info = new markov_items_info();
            call.Check(markov_items_describe(items, &info));
            return jagged is null ? Copy<T>(info.values) : Split<T>(info);
        }
    }

    private static int LengthOf(Array? item, int index) =>
        item?.Length ?? throw new ArgumentException($"Item {index} is null.");

    private static Array Copy<T>(markov_array packed) where T : unmanaged
    {
        var copy = Array.CreateInstance(typeof(T), ArrayLayout.Shape(packed));
        fixed (byte* to = &MemoryMarshal.GetArrayDataReference(copy))
        {
            NativeMemory.Copy(packed.data, to, (nuint)(copy.LongLength * sizeof(T)));
        }
        return copy;
    }

    private static T[][] Split<T>(markov_items_info info) where T : unmanaged
    {
        var items = new T[info.lengths.shape[0]][];
        var next = (T*)info.values.data;
        for (int index = 0; index < items.Length; index++)
        {
            items[index] = new ReadOnlySpan<T>(next, (int)((long*)info.lengths.data)[index]).ToArray();
            next += items[index].Length;
        }
        return items;
    }
}
