using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>The options of <see cref="Model.FitHybrid"/>, for N states.</summary>
public sealed record HybridOptions
{
    /// <summary>How each round trains the network. Batches and epochs count on through the rounds.</summary>
    public TrainOptions? Training { get; init; }

    /// <summary>The earlier rows that the network reads with each row.</summary>
    public int Before { get; init; }

    /// <summary>The later rows that the network reads with each row.</summary>
    public int After { get; init; }

    /// <summary>
    /// If some rows have no label, the rounds that follow the first, and train on all rows with the
    /// smoother's posteriors as targets. The default is 3, and 0 is none.
    /// </summary>
    public long? Rounds { get; init; }

    /// <summary>N x N, to hold fixed instead of estimating them.</summary>
    public Array? Transitions { get; init; }

    /// <summary>N, to hold fixed instead of estimating it.</summary>
    public Array? Initial { get; init; }

    internal unsafe markov_hybrid_options ToNative(NativeCall call) => new()
    {
        training = call.Pin([(Training ?? new()).ToNative(call)]),
        before = Before,
        after = After,
        rounds = Rounds == 0 ? -1 : Option.AtLeast(Rounds ?? 0, 0, nameof(Rounds)),
        transitions = call.Describe(Transitions),
        initial = call.Describe(Initial),
    };
}

public sealed unsafe partial class Model
{
    /// <summary>How the training went; null unless <see cref="FitHybrid"/> made this model.</summary>
    public TrainReport? TrainReport { get; private init; }

    /// <summary>Makes a model of the family "network", whose score is a scaled likelihood.</summary>
    /// <param name="network">
    /// Where the training starts, and on which engine. It has the loss "cross_entropy", no recurrent
    /// layer, an output for each state, and an input for each column of each row of the window.
    /// </param>
    /// <param name="observations">With <see cref="Observations.Labels"/> that hold every state.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public static Model FitHybrid(
        Network network, Observations observations, HybridOptions? options = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(network);
        using var call = new NativeCall(progress, cancellationToken);
        call.Use(network.Handle);
        markov_hybrid_options given = (options ?? new()).ToNative(call);
        var outcome = new markov_train_report();
        var report = new markov_report();
        fixed (byte* values = observations.Values)
        {
            markov_observations input = observations.At(values, call);
            call.Check(markov_fit_hybrid(
                network.Handle, &input, &given, out markov_model model, &outcome, &report));
            return new(network.EngineHandle, (_, _) => model)
            {
                TrainReport = TrainReport.From(outcome, report),
            };
        }
    }

    /// <summary>Gives the network in a model of the family "network". It may outlive the model.</summary>
    public Network GetNetwork() => new(EngineHandle, (call, _) =>
    {
        call.Check(markov_model_network(_handle, out markov_network network));
        return network;
    });
}
