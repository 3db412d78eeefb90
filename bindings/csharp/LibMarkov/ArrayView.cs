using System.ComponentModel;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using LibMarkov.Native;

namespace LibMarkov;

/// <summary>
/// Numbers that a call reads in place: double, float, long, int, short, sbyte or byte. Arrays of
/// any rank and spans of double convert by themselves; <see cref="Of"/> takes any other span.
/// </summary>
public readonly ref struct ArrayView
{
    private readonly ref readonly byte _first;
    private readonly markov_array _layout;

    internal ArrayView(Array values, string name)
    {
        _layout = ArrayLayout.Of(values, name);
        _first = ref MemoryMarshal.GetArrayDataReference(values);
    }

    private ArrayView(ref byte first, markov_array layout)
    {
        _first = ref first;
        _layout = layout;
    }

    internal bool IsAbsent => _layout.type == 0;

    internal int[] Shape => ArrayLayout.Shape(_layout);

    /// <summary>Views a span as a vector, or as an array of the given shape.</summary>
    /// <param name="values">The memory.</param>
    /// <param name="shape">The extent of each axis. Left out, the span is a vector.</param>
    /// <param name="strides">
    /// The elements between neighbours along each axis. Left out, the rows are packed.
    /// </param>
    /// <exception cref="ArgumentException">The view does not fit the span.</exception>
    public static ArrayView Of<T>(
        ReadOnlySpan<T> values,
        scoped ReadOnlySpan<int> shape = default,
        scoped ReadOnlySpan<int> strides = default) where T : unmanaged =>
        new(ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(values)),
            ArrayLayout.Of<T>(values.Length, shape, strides));

    /// <summary>Views an array. Only a jagged one, such as <c>double[][]</c>, is copied.</summary>
    public static implicit operator ArrayView(Array values) =>
        new(ArrayLayout.Rectangular(values, nameof(values)), nameof(values));

    /// <summary>Views a vector.</summary>
    public static implicit operator ArrayView(double[] values) => new(values, nameof(values));

    /// <summary>Views a vector.</summary>
    public static implicit operator ArrayView(ReadOnlySpan<double> values) => Of(values);

    /// <summary>Views a vector.</summary>
    public static implicit operator ArrayView(Span<double> values) => Of<double>(values);

    /// <summary>Lets the <c>fixed</c> statement pin the view.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public ref readonly byte GetPinnableReference() => ref _first;

    /// <summary>Makes an array of this shape: of float if this is, and otherwise of double.</summary>
    internal Array NewReals() => Array.CreateInstance(
        _layout.type == (int)markov_type.MARKOV_FLOAT32 ? typeof(float) : typeof(double), Shape);

    internal unsafe markov_array At(byte* pinned) => _layout with { data = pinned };
}
