using System.Runtime.InteropServices;
using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>An immutable transition matrix, dense or sparse, with its copy on the device.</summary>
public sealed unsafe partial class Chain : IDisposable
{
    private readonly markov_chain _handle;
    private readonly StateSpace _space;

    /// <summary>Makes a dense chain from a copy of the matrix.</summary>
    /// <param name="transitions">Row i holds the probabilities of leaving state i.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="engine">Null means <see cref="Engine.Default"/>.</param>
    public Chain(ArrayView transitions, ChainOptions? options = null, Engine? engine = null)
        : this(Create(transitions, options ?? new(), borrow: false, engine))
    {
    }

    private Chain(markov_chain handle, bool borrowed = false)
    {
        _handle = handle;
        var info = new markov_chain_info();
        MarkovException.ThrowIfFailed(markov_chain_describe(_handle, &info));
        int states = States = (int)info.states;
        (IsSparse, IsEstimated) = (info.sparse != 0, info.estimated != 0);
        (Entries, Damping, DanglingStates) = (info.entries, info.damping, (int)info.dangling_states);
        (NormalisedRows, LargestMiss) = ((int)info.normalised_rows, info.largest_miss);
        StateNames = NativeText.Read(info.state_names, info.state_name_count);
        _space = new(StateNames, () => states);
        _handle.Weigh(borrowed ? 0 : Entries * sizeof(double));
    }

    /// <summary>The number of states.</summary>
    public int States { get; }

    /// <summary>The name of each state; empty if they have none.</summary>
    public IReadOnlyList<string> StateNames { get; }

    /// <summary>Whether it is stored as compressed sparse rows.</summary>
    public bool IsSparse { get; }

    /// <summary>Whether it was estimated from sequences, and so has counts and intervals.</summary>
    public bool IsEstimated { get; }

    /// <summary>The places that it stores: the square of the states if it is dense.</summary>
    public long Entries { get; }

    /// <summary>The probability that a step follows the matrix and does not restart.</summary>
    public double Damping { get; }

    /// <summary>The number of states that were given no way out.</summary>
    public int DanglingStates { get; }

    /// <summary>The rows that missed 1 by more than rounding, and were normalised.</summary>
    public int NormalisedRows { get; }

    /// <summary>The most by which one of those rows missed 1.</summary>
    public double LargestMiss { get; }

    /// <summary>
    /// Makes a chain that reads the matrix in place. The matrix stays pinned while the chain lives,
    /// and must not change.
    /// </summary>
    /// <inheritdoc cref="Chain(ArrayView, ChainOptions?, Engine?)" path="/param"/>
    public static Chain Borrow(Array transitions, ChainOptions? options = null, Engine? engine = null)
    {
        var view = new ArrayView(transitions, nameof(transitions));
        GCHandle pin = GCHandle.Alloc(transitions, GCHandleType.Pinned);
        try
        {
            var chain = new Chain(Create(view, options ?? new(), borrow: true, engine), borrowed: true);
            chain._handle.AfterDestroy(() => pin.Free());
            return chain;
        }
        catch
        {
            pin.Free();
            throw;
        }
    }

    /// <summary>Finds the number of the state with a name.</summary>
    /// <exception cref="InvalidArgumentException">No state has it.</exception>
    public int Find(string name)
    {
        using var call = new NativeCall();
        long state;
        call.Check(markov_chain_find(_handle, call.Text(name), &state));
        return (int)state;
    }

    /// <summary>The names of some states, such as those of a path or a class.</summary>
    public string[] NamesOf(IEnumerable<int> states)
    {
        IReadOnlyList<string> names = RequiredNames(StateNames);
        return [.. states.Select(state => names[_space.Number(state, nameof(states))])];
    }

    /// <summary>Pairs each state's name with its entry in a vector, such as a distribution.</summary>
    public Dictionary<string, T> ByName<T>(IReadOnlyList<T> values) => ByName(StateNames, values);

    /// <summary>Releases the chain, once any calls that use it have returned.</summary>
    public void Dispose() => _handle.Dispose();

    internal static Dictionary<string, T> ByName<T>(IReadOnlyList<string> names, IReadOnlyList<T> values)
    {
        ArgumentNullException.ThrowIfNull(values);
        return RequiredNames(names).Count == values.Count
            ? names.Zip(values).ToDictionary()
            : throw new ArgumentException(
                $"There are {values.Count} values for {names.Count} states.", nameof(values));
    }

    private static IReadOnlyList<string> RequiredNames(IReadOnlyList<string> names) =>
        names.Count > 0 ? names : throw new InvalidOperationException("The states have no names.");

    private static markov_chain Create(
        ArrayView transitions, ChainOptions options, bool borrow, Engine? engine)
    {
        using var call = new NativeCall();
        int states = transitions.Shape.FirstOrDefault();
        markov_chain_options given = options.ToNative(call, new(options.StateNames, () => states));
        given.borrow = borrow ? 1 : 0;
        fixed (byte* values = transitions)
        {
            markov_array matrix = transitions.At(values);
            call.Check(markov_chain_create(
                (engine ?? Engine.Default).Handle, &matrix, &given, out markov_chain chain));
            return chain;
        }
    }
}
