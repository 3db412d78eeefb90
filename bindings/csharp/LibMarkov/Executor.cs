using LibMarkov.Native;
using static LibMarkov.MarkovException;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>
/// One process's place, its rank, in a group. Its methods are collective: all ranks call them, in the
/// same order and from one thread at a time, and if one fails on any rank it fails on all. Each rank
/// gives its part of a vector or its rows of a matrix, which may be empty. The whole lies in the
/// order of the ranks.
/// </summary>
public sealed unsafe partial class Executor : IDisposable
{
    private readonly Lazy<Engine> _engine;

    /// <summary>Makes the group of this process alone.</summary>
    public Executor() : this(Alone())
    {
    }

    private Executor(markov_executor handle)
    {
        Handle = handle;
        markov_executor_info info = Describe();
        (Rank, Ranks, NodeRank, NodeRanks) = (info.rank, info.ranks, info.node_rank, info.node_ranks);
        _engine = new(
            () => NodeRanks == 1 ? Engine.Default : new Engine(executor: this) { IsDefault = true },
            LazyThreadSafetyMode.PublicationOnly);
    }

    private delegate markov_status Operation(
        markov_executor executor, markov_array* values, markov_array* result);

    /// <summary>This process's number, from 0.</summary>
    public int Rank { get; }

    /// <summary>The processes in the group.</summary>
    public int Ranks { get; }

    /// <summary>Its number among the ranks on this machine.</summary>
    public int NodeRank { get; }

    /// <summary>The ranks on this machine.</summary>
    public int NodeRanks { get; }

    /// <summary>The exchanges that this rank has taken part in so far.</summary>
    public long Exchanges => Describe().exchanges;

    /// <summary>The bytes that this rank has given to those exchanges.</summary>
    public long BytesSent => Describe().bytes_sent;

    /// <summary>
    /// Where its calls run by default: on this rank's share of the machine. Disposing it does nothing.
    /// </summary>
    public Engine Engine => _engine.Value;

    internal markov_executor Handle { get; }

    /// <summary>Makes an MPI group. Without a communicator it starts MPI if nobody has.</summary>
    /// <param name="communicator">
    /// A handle from MPI_Comm_c2f. Null means all the processes that mpirun started.
    /// </param>
    /// <exception cref="UnsupportedException">libmarkov_mpi cannot be loaded.</exception>
    public static Executor Mpi(long? communicator = null) => new(MpiLibrary.Connect(communicator));

    /// <summary>
    /// Runs this rank's own work, which makes no collective call. If it throws on any rank, the
    /// others throw the library's exception for it, with that rank's message.
    /// </summary>
    public T Together<T>(Func<T> work)
    {
        using var agreement = new Agreement(this);
        try
        {
            T result = work();
            agreement.Ready();
            return result;
        }
        catch (Exception error)
        {
            agreement.Fail(error);
            throw;
        }
    }

    /// <inheritdoc cref="Together{T}"/>
    public void Together(Action work) => Together(() =>
    {
        work();
        return true;
    });

    /// <summary>The largest value of all ranks, or minus infinity.</summary>
    public double Max(params double[] values) => Reduce(markov_executor_max, values)[0];

    /// <summary>The largest value of each column.</summary>
    public double[] Max(double[,] values) => Reduce(markov_executor_max, values);

    /// <summary>The total over all ranks.</summary>
    public double Sum(params double[] values) => Reduce(markov_executor_sum, values)[0];

    /// <summary>The total of each column.</summary>
    public double[] Sum(double[,] values) => Reduce(markov_executor_sum, values);

    /// <summary>The logarithm of the total of the exponentials, without overflow.</summary>
    public double LogSumExp(params double[] values) => Reduce(markov_executor_log_sum_exp, values)[0];

    /// <summary>The log-sum-exp of each column.</summary>
    public double[] LogSumExp(double[,] values) => Reduce(markov_executor_log_sum_exp, values);

    /// <summary>This rank's part of the running totals.</summary>
    public double[] CumulativeSum(double[] values) =>
        Compute(markov_executor_cumulative_sum, values, () => new double[values.Length]);

    /// <summary>This rank's rows of the running totals down each column.</summary>
    public double[,] CumulativeSum(double[,] values) => Compute(
        markov_executor_cumulative_sum, values, () => new double[values.GetLength(0), values.GetLength(1)]);

    /// <summary>Releases the executor once no call is using it.</summary>
    public void Dispose() => Handle.Dispose();

    private static markov_executor Alone()
    {
        ThrowIfFailed(markov_executor_create(null, out markov_executor handle));
        return handle;
    }

    private markov_executor_info Describe()
    {
        var info = new markov_executor_info();
        ThrowIfFailed(markov_executor_describe(Handle, &info));
        return info;
    }

    private double[] Reduce(Operation operation, Array values) =>
        Compute(operation, values, () => new double[values.Rank == 1 ? 1 : values.GetLength(1)]);

    private T Compute<T>(Operation operation, Array values, Func<T> allocate) where T : class
    {
        using var call = new NativeCall();
        markov_array* input = null, output = null;
        T result = Together(() =>
        {
            ArgumentNullException.ThrowIfNull(values);
            T made = allocate();
            input = call.PinArray(values);
            output = call.PinArray(made as Array);
            return made;
        });
        call.Check(operation(Handle, input, output));
        return result;
    }
}
