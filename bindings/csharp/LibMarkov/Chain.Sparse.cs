using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>The PageRank of each state, which is the distribution.</summary>
public sealed record PageRank : Convergence
{
    internal PageRank(Convergence limit, IReadOnlyList<string> names) : base(limit) => StateNames = names;

    /// <summary>The name of each state; empty if they have none.</summary>
    public IReadOnlyList<string> StateNames { get; }

    /// <summary>Pairs each state's name with its PageRank.</summary>
    public Dictionary<string, double> ByName() => Chain.ByName(StateNames, Distribution);
}

public sealed unsafe partial class Chain
{
    /// <summary>Makes a sparse chain from compressed sparse rows.</summary>
    /// <param name="starts">Each row's first entry, and then the number of entries.</param>
    /// <param name="targets">Each entry's column, in any order. Repeated ones add up.</param>
    /// <param name="values">Each entry's probability.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="engine">Null means <see cref="Engine.Default"/>.</param>
    public static Chain FromRows(
        ArrayView starts, ArrayView targets, ArrayView values, ChainOptions? options = null,
        Engine? engine = null)
    {
        using var call = new NativeCall();
        options ??= new();
        int states = Math.Max(starts.Shape.FirstOrDefault() - 1, 0);
        markov_chain_options given = options.ToNative(call, new(options.StateNames, () => states));
        fixed (byte* first = starts, second = targets, third = values)
        {
            markov_array rows = starts.At(first), columns = targets.At(second), entries = values.At(third);
            call.Check(markov_chain_from_rows(
                (engine ?? Engine.Default).Handle, &rows, &columns, &entries, &given,
                out markov_chain chain));
            return new(chain);
        }
    }

    /// <summary>Makes a sparse chain from a copy of the matrix.</summary>
    public static Chain FromRows(
        SparseMatrix transitions, ChainOptions? options = null, Engine? engine = null)
    {
        ArgumentNullException.ThrowIfNull(transitions);
        return FromRows(transitions.Starts, transitions.Targets, transitions.Values, options, engine);
    }

    /// <summary>
    /// Makes a sparse chain that leaves a state along each edge in proportion to its weight. Unless
    /// the options name the states, any names on the edges are put in ordinal order.
    /// </summary>
    public static Chain FromEdges(Edges edges, ChainOptions? options = null, Engine? engine = null)
    {
        ArgumentNullException.ThrowIfNull(edges);
        using var call = new NativeCall();
        options ??= new();
        StateSpace states = edges.Space(options.StateNames);
        Array sources = Edges.Numbers(edges.Sources, states, "sources");
        Array targets = Edges.Numbers(edges.Targets, states, "targets");
        markov_chain_options given = options.ToNative(call, states);
        call.Check(markov_chain_from_edges(
            (engine ?? Engine.Default).Handle, Option.NonZero(edges.States), call.Describe(sources),
            call.Describe(targets), call.Describe(edges.Weights), &given, out markov_chain chain));
        return new(chain);
    }

    /// <summary>Finds the long run of a damped walk along the edges.</summary>
    /// <param name="edges">As for <see cref="FromEdges"/>.</param>
    /// <param name="options">Here the default damping is 0.85.</param>
    /// <param name="solver">Null means the defaults.</param>
    /// <param name="engine">Null means <see cref="Engine.Default"/>.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public static PageRank PageRank(
        Edges edges, ChainOptions? options = null, ConvergeOptions? solver = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        options ??= new();
        options = options with
        {
            Damping = options.Damping ?? 0.85,
            Dangling = options.Dangling == Dangling.Auto ? Dangling.Restart : options.Dangling,
        };
        using Chain chain = FromEdges(edges, options, engine);
        return new(chain.Converge(null, solver, progress, cancellationToken), chain.StateNames);
    }
}
