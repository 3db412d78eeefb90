namespace LibMarkov;

/// <summary>
/// Memory that a call writes in place: double or float for real numbers, and any integer type that
/// holds them for states. Arrays of any rank and spans of double or int convert by themselves.
/// </summary>
public readonly ref struct OutputView
{
    private OutputView(ArrayView view) => View = view;

    internal ArrayView View { get; }

    /// <inheritdoc cref="ArrayView.Of"/>
    public static OutputView Of<T>(
        Span<T> values,
        scoped ReadOnlySpan<int> shape = default,
        scoped ReadOnlySpan<int> strides = default) where T : unmanaged =>
        new(ArrayView.Of<T>(values, shape, strides));

    /// <summary>Views an array, which must not be jagged.</summary>
    public static implicit operator OutputView(Array values) =>
        new(new ArrayView(values, nameof(values)));

    /// <summary>Views a vector.</summary>
    public static implicit operator OutputView(double[] values) => (Array)values;

    /// <summary>Views a vector.</summary>
    public static implicit operator OutputView(int[] values) => (Array)values;

    /// <summary>Views a vector.</summary>
    public static implicit operator OutputView(Span<double> values) => Of(values);

    /// <summary>Views a vector.</summary>
    public static implicit operator OutputView(Span<int> values) => Of(values);
}
