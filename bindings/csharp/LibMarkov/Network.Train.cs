using LibMarkov.Native;

namespace LibMarkov;

/// <summary>A batch that has just been trained on.</summary>
/// <param name="Epoch">Its epoch, from 0.</param>
/// <param name="Batch">Its number, from 0 and through all epochs.</param>
/// <param name="Batches">How many there will be in all.</param>
/// <param name="Loss">The mean loss of its rows, before the step that it caused.</param>
/// <param name="Seconds">Since the call began.</param>
public readonly record struct TrainBatch(long Epoch, long Batch, long Batches, double Loss, double Seconds);

/// <summary>How a training went.</summary>
/// <param name="Batches">The batches that were trained on.</param>
/// <param name="Loss">The mean loss over the last epoch's batches, or as many of them as ran.</param>
/// <param name="Seconds">The time of the call.</param>
/// <param name="Stopped">Whether a callback stopped it.</param>
/// <param name="Report">What ran.</param>
public sealed record TrainReport(long Batches, double Loss, double Seconds, bool Stopped, Report Report)
{
    internal static TrainReport From(markov_train_report training, markov_report report) =>
        new(training.batches, training.loss, training.seconds, training.stopped != 0, Report.From(report));
}

public sealed unsafe partial class Network
{
    /// <summary>How the training went; null unless <see cref="Train"/> made this network.</summary>
    public TrainReport? TrainReport { get; private init; }

    /// <summary>Makes a new network by minibatch descent from this one.</summary>
    /// <param name="inputs">As in <see cref="Loss"/>.</param>
    /// <param name="targets">As in <see cref="Loss"/>.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call, and discards what it has learnt.</param>
    /// <exception cref="InvalidArgumentException">Among other causes, the training diverged.</exception>
    public Network Train(
        Observations inputs, ArrayView targets, TrainOptions? options = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        call.Use(Handle);
        markov_train_options settings = (options ?? new()).ToNative(call);
        var outcome = new markov_train_report();
        var report = new markov_report();
        fixed (byte* from = inputs.Values, aim = targets)
        {
            markov_observations given = inputs.At(from, call);
            markov_array wanted = targets.At(aim);
            call.Check(NativeMethods.markov_network_train(
                Handle, &given, &wanted, &settings, out markov_network trained, &outcome, &report));
            return new(EngineHandle, (_, _) => trained) { TrainReport = TrainReport.From(outcome, report) };
        }
    }
}
