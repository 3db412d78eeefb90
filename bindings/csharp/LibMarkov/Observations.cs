using System.Runtime.ExceptionServices;
using LibMarkov.Native;

namespace LibMarkov;

/// <summary>
/// The input of a call: numbers that it reads in place, or a <see cref="LibMarkov.Data"/>. An array
/// or a span of double converts by itself, as one sequence. A NaN is missing.
/// </summary>
public readonly ref struct Observations
{
    private readonly ArrayView _values;
    private readonly ExceptionDispatchInfo? _fault;
    private readonly long[]? _lengths;
    private readonly double? _missing;

    /// <summary>Describes one sequence, or several that are laid end to end.</summary>
    /// <param name="values">A row for each step and a column for each feature, or a vector.</param>
    /// <param name="lengths">The rows of each sequence. Null means one sequence.</param>
    /// <param name="missing">A value that stands for a missing one.</param>
    public Observations(ArrayView values, IEnumerable<long>? lengths = null, double? missing = null)
    {
        _values = values;
        _lengths = lengths?.ToArray();
        _missing = missing;
    }

    private Observations(Data data) => Data = data ?? throw new ArgumentNullException(nameof(data));

    private Observations(ExceptionDispatchInfo fault) => _fault = fault;

    /// <summary>A vector with each row's state where it is known, and -1 or NaN elsewhere.</summary>
    public Array? Labels { get; init; }

    /// <summary>Rows by states, with 1 where a row may be in a state and 0 elsewhere.</summary>
    public Array? Allowed { get; init; }

    internal ArrayView Values
    {
        get
        {
            _fault?.Throw();
            return _values;
        }
    }

    internal Data? Data { get; }

    /// <summary>
    /// A row for each step, for a model whose transitions vary in time. A row governs the transition
    /// into it.
    /// </summary>
    public Array? Covariates { get; init; }

    internal int Rows => checked((int)(Data?.Rows ?? Values.Shape.FirstOrDefault()));

    internal long Sequences => Data?.Sequences ?? _lengths?.Length ?? 1;

    /// <summary>Stands for the data, with its own lengths and missing values.</summary>
    public static implicit operator Observations(Data data) => new(data);

    /// <summary>Views one sequence.</summary>
    public static implicit operator Observations(ArrayView values) => new(values);

    /// <summary>Views one sequence.</summary>
    public static implicit operator Observations(Array values)
    {
        try
        {
            return new(values);
        }
        catch (ArgumentException error)
        {
            // The call throws it instead, so that a collective one can tell the other ranks.
            return new(ExceptionDispatchInfo.Capture(error));
        }
    }

    /// <summary>Views one sequence.</summary>
    public static implicit operator Observations(double[] values) => new(values);

    /// <summary>Views one sequence.</summary>
    public static implicit operator Observations(ReadOnlySpan<double> values) => new(values);

    /// <summary>Views one sequence.</summary>
    public static implicit operator Observations(Span<double> values) => new(values);

    internal unsafe markov_observations At(byte* pinnedValues, NativeCall call) => new()
    {
        data = call.Use(Data?.Handle),
        covariates = call.Describe(Covariates),
        values = Values.At(pinnedValues),
        lengths = call.Pin(_lengths),
        sequences = _lengths?.Length ?? 0,
        has_missing_code = _missing.HasValue ? 1 : 0,
        missing_code = _missing ?? 0,
        labels = call.Describe(Labels),
        allowed = call.Describe(Allowed),
    };
}
