using System.Runtime.InteropServices;
using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>An immutable transition matrix, with its copy on the device.</summary>
public sealed unsafe class Chain : IDisposable
{
    private readonly markov_chain _handle;

    /// <summary>Makes a chain from a copy of the matrix.</summary>
    /// <param name="transitions">Row i holds the probabilities of leaving state i.</param>
    /// <param name="normalise">Divide each row by its sum, which need not then be 1.</param>
    /// <param name="engine">Null means <see cref="Engine.Default"/>.</param>
    public Chain(ArrayView transitions, bool normalise = false, Engine? engine = null)
        : this(transitions, normalise, borrow: false, engine)
    {
        _handle.Weigh((long)States * States * sizeof(double));
    }

    private Chain(ArrayView transitions, bool normalise, bool borrow, Engine? engine)
    {
        var options = new markov_chain_options
        {
            normalise = normalise ? 1 : 0,
            borrow = borrow ? 1 : 0,
        };
        fixed (byte* values = transitions)
        {
            markov_array matrix = transitions.At(values);
            MarkovException.ThrowIfFailed(
                markov_chain_create((engine ?? Engine.Default).Handle, &matrix, &options, out _handle));
        }
        long states;
        MarkovException.ThrowIfFailed(markov_chain_states(_handle, &states));
        States = (int)states;
    }

    /// <summary>The number of states.</summary>
    public int States { get; }

    /// <summary>
    /// Makes a chain that reads the matrix in place. The matrix stays pinned while the chain lives,
    /// and must not change.
    /// </summary>
    /// <inheritdoc cref="Chain(ArrayView, bool, Engine?)" path="/param"/>
    public static Chain Borrow(Array transitions, bool normalise = false, Engine? engine = null)
    {
        var view = new ArrayView(transitions, nameof(transitions));
        GCHandle pin = GCHandle.Alloc(transitions, GCHandleType.Pinned);
        try
        {
            var chain = new Chain(view, normalise, borrow: true, engine);
            chain._handle.AfterDestroy(() => pin.Free());
            return chain;
        }
        catch
        {
            pin.Free();
            throw;
        }
    }

    /// <summary>Advances a vector of weights, which keeps its total.</summary>
    /// <inheritdoc cref="StepInto" path="/param[@name!='result']"/>
    public double[] Step(
        ReadOnlySpan<double> start, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        double[] result = new double[start.Length];
        StepInto(start, result, steps, progress, cancellationToken);
        return result;
    }

    /// <summary>Advances each row of a matrix of weights.</summary>
    /// <inheritdoc cref="StepInto" path="/param[@name!='result']"/>
    public double[,] Step(
        double[,] start, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(start);
        double[,] result = new double[start.GetLength(0), start.GetLength(1)];
        StepInto(start, result, steps, progress, cancellationToken);
        return result;
    }

    /// <summary>Advances a vector, or each row of a matrix, into the caller's memory.</summary>
    /// <param name="start">Non-negative weights, one for each state.</param>
    /// <param name="result">Shaped like the start, and may be the same memory.</param>
    /// <param name="steps">The exact number of transitions.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Report StepInto(
        ArrayView start, OutputView result, long steps = 1, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        var report = new markov_report();
        fixed (byte* from = start, to = result.View)
        {
            markov_array input = start.At(from), output = result.View.At(to);
            call.Check(markov_step(_handle, &input, steps, &options, &output, &report));
        }
        return Report.From(report);
    }

    /// <summary>Finds the long-run distribution, which is the limit whenever there is one.</summary>
    /// <param name="start">Non-negative weights. Left out, the start is uniform.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Convergence Converge(
        ArrayView start = default, ConvergeOptions? options = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_converge_options given = (options ?? new()).ToNative(call);
        var outcome = new markov_converge_report();
        var report = new markov_report();
        double[] distribution = new double[States];
        ArrayView result = distribution;
        fixed (byte* from = start, to = result)
        {
            markov_array input = start.At(from), output = result.At(to);
            call.Check(markov_converge(
                _handle, start.IsAbsent ? null : &input, &given, &output, &outcome, &report));
        }
        return new(
            distribution, outcome.converged != 0, (ConvergeMethod)outcome.method,
            outcome.periodic != 0, outcome.steps, outcome.residual, outcome.error_estimate,
            Report.From(report));
    }

    /// <summary>Releases the chain, once any calls that use it have returned.</summary>
    public void Dispose() => _handle.Dispose();
}
