using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

public sealed unsafe partial class Chain
{
    /// <summary>Copies the probabilities of a step, with damping and dangling states applied.</summary>
    public double[,] GetMatrix()
    {
        double[,] matrix = new double[States, States];
        GetInto("matrix", matrix);
        return matrix;
    }

    /// <summary>Copies what a dense chain stores, or spreads out what a sparse one does.</summary>
    /// <param name="name">
    /// "transitions", or for an estimated chain "counts", or the "lower" or "upper" ends of the
    /// confidence intervals. A sparse chain has them only at its entries, and gives 0 elsewhere.
    /// </param>
    public double[,] Get(string name)
    {
        double[,] values = new double[States, States];
        if (!IsSparse || name == "matrix")
        {
            GetInto(name, values);
            return values;
        }
        foreach ((int from, int to, double value) in GetSparse(name).Entries)
        {
            values[from, to] = value;
        }
        return values;
    }

    /// <summary>
    /// Copies the entries of a chain that <see cref="IsSparse"/>. Its transitions leave out damping,
    /// and a dangling state has one, to itself.
    /// </summary>
    /// <inheritdoc cref="Get" path="/param"/>
    public SparseMatrix GetSparse(string name = "transitions")
    {
        long[] starts = new long[States + 1];
        GetInto(SparseMatrix.StartsName, starts);
        var matrix = new SparseMatrix(starts, new int[Entries], new double[Entries]);
        GetInto(SparseMatrix.TargetsName, matrix.Targets);
        GetInto(name, matrix.Values);
        return matrix;
    }

    /// <summary>Copies the transitions that an estimated chain saw from each state.</summary>
    public long[] GetDepartures()
    {
        long[] departures = new long[States];
        GetInto("departures", departures);
        return departures;
    }

    /// <summary>Copies an array, by its name in the C API, into memory of its shape.</summary>
    public void GetInto(string name, OutputView values)
    {
        using var call = new NativeCall();
        fixed (byte* pinned = values.View)
        {
            markov_array output = values.View.At(pinned);
            call.Check(markov_chain_get(_handle, call.Text(name), &output));
        }
    }
}
