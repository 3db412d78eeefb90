using System.Runtime.CompilerServices;

namespace LibMarkov.Native;

/// <summary>Describes managed memory to the C library. The caller pins it and sets the address.</summary>
internal static unsafe class ArrayLayout
{
    public static markov_array Of(Array values, string name)
    {
        ArgumentNullException.ThrowIfNull(values, name);
        markov_array layout = Begin(values.GetType().GetElementType()!, values.Rank, name);
        for (int axis = 0; axis < values.Rank; axis++)
        {
            layout.shape[axis] = values.GetLength(axis);
        }
        return layout;
    }

    /// <summary>Checks that the shape and strides stay within <paramref name="length"/> elements.</summary>
    public static markov_array Of<T>(int length, ReadOnlySpan<int> shape, ReadOnlySpan<int> strides)
    {
        if (shape.IsEmpty && strides.IsEmpty)
        {
            return Of<T>(length, [length], []);
        }
        if (!strides.IsEmpty && strides.Length != shape.Length)
        {
            throw new ArgumentException(
                $"There are {strides.Length} strides for {shape.Length} axes.", nameof(strides));
        }
        markov_array layout = Begin(typeof(T), shape.Length, nameof(shape));
        Int128 elements = 1;
        Int128 reach = 1;
        for (int axis = 0; axis < shape.Length; axis++)
        {
            ArgumentOutOfRangeException.ThrowIfNegative(shape[axis], nameof(shape));
            layout.shape[axis] = shape[axis];
            elements *= shape[axis];
            if (!strides.IsEmpty)
            {
                ArgumentOutOfRangeException.ThrowIfNegativeOrZero(strides[axis], nameof(strides));
                layout.strides[axis] = (long)strides[axis] * Unsafe.SizeOf<T>();
                reach += (long)strides[axis] * (shape[axis] - 1);
            }
        }
        if (strides.IsEmpty ? elements != length : elements > 0 && reach > length)
        {
            throw new ArgumentException(
                $"The view spans {(strides.IsEmpty ? elements : reach)} elements, " +
                $"but there are {length}.", nameof(shape));
        }
        return layout;
    }

    /// <summary>Copies an array of rows into a matrix, and returns any other array as it is.</summary>
    public static Array Rectangular(Array values, string name)
    {
        ArgumentNullException.ThrowIfNull(values, name);
        Type rowType = values.GetType().GetElementType()!;
        if (values is not Array[] rows || !rowType.IsSZArray || !rowType.GetElementType()!.IsPrimitive)
        {
            return values;
        }
        int columns = rows.FirstOrDefault()?.Length ?? 0;
        var matrix = Array.CreateInstance(rowType.GetElementType()!, rows.Length, columns);
        for (int row = 0; row < rows.Length; row++)
        {
            if (rows[row]?.Length != columns)
            {
                throw new ArgumentException(
                    rows[row] is null
                        ? $"Row {row} is null."
                        : $"Row {row} has {rows[row].Length} values, but row 0 has {columns}.", name);
            }
            int bytes = Buffer.ByteLength(rows[row]);
            Buffer.BlockCopy(rows[row], 0, matrix, checked(row * bytes), bytes);
        }
        return matrix;
    }

    public static int[] Shape(markov_array layout) =>
        [.. new ReadOnlySpan<long>(layout.shape, layout.rank).ToArray().Select(Convert.ToInt32)];

    /// <summary>The bytes from the start of the first element to the end of the last.</summary>
    public static long Reach(markov_array layout)
    {
        long elements = layout.rank == 0 ? 0 : 1, last = 0;
        for (int axis = 0; axis < layout.rank; axis++)
        {
            elements *= layout.shape[axis];
            last += layout.strides[axis] * (layout.shape[axis] - 1);
        }
        int width = (markov_type)layout.type switch
        {
            markov_type.MARKOV_FLOAT64 or markov_type.MARKOV_INT64 => 8,
            markov_type.MARKOV_FLOAT32 or markov_type.MARKOV_INT32 => 4,
            markov_type.MARKOV_INT16 => 2,
            _ => 1,
        };
        return elements == 0 || last == 0 ? elements * width : last + width;
    }

    private static markov_array Begin(Type element, int rank, string name) =>
        rank <= NativeMethods.MARKOV_MAX_RANK
            ? new() { type = (int)ElementType(element, name), rank = rank }
            : throw new ArgumentException(
                $"There are {rank} axes, but at most {NativeMethods.MARKOV_MAX_RANK} are allowed.", name);

    private static markov_type ElementType(Type element, string name) =>
        Type.GetTypeCode(element) switch
        {
            TypeCode.Double => markov_type.MARKOV_FLOAT64,
            TypeCode.Single => markov_type.MARKOV_FLOAT32,
            TypeCode.Int64 => markov_type.MARKOV_INT64,
            TypeCode.Int32 => markov_type.MARKOV_INT32,
            TypeCode.Int16 => markov_type.MARKOV_INT16,
            TypeCode.SByte => markov_type.MARKOV_INT8,
            TypeCode.Byte => markov_type.MARKOV_UINT8,
            _ => throw new ArgumentException(
                $"The elements are {element.Name}, but must be double, float, long, int, short, " +
                "sbyte or byte.", name),
        };
}
