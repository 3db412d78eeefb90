using LibMarkov.Native;

namespace LibMarkov;

/// <summary>The options of <see cref="Network.Train"/>. Null means the default, and 0 never does.</summary>
public sealed record TrainOptions
{
    /// <summary>"adam" (the default), "sgd" or "momentum". Each call starts its memory afresh.</summary>
    public string? Optimiser { get; init; }

    /// <summary>The default is 0.001 for "adam", and otherwise 0.01.</summary>
    public double? LearningRate { get; init; }

    /// <summary>How much of their mean gradient "momentum" and "adam" keep. The default is 0.9.</summary>
    public double? Momentum { get; init; }

    /// <summary>The default is 10.</summary>
    public long? Epochs { get; init; }

    /// <summary>The rows in a batch or, with a recurrent layer, the sequences. The default is 128.</summary>
    public long? BatchSize { get; init; }

    /// <summary>
    /// With a recurrent layer, cuts the sequences into pieces of at most so many steps, which count as
    /// sequences. The default is to leave them whole.
    /// </summary>
    public long? Span { get; init; }

    /// <summary>Shuffles every epoch.</summary>
    public ulong Seed { get; init; }

    /// <summary>Take the rows in their own order instead.</summary>
    public bool KeepOrder { get; init; }

    /// <summary>How far a batch moves the running statistics towards its own. The default is 0.1.</summary>
    public double? RunningRate { get; init; }

    /// <summary>Runs on the calling thread, and may end the training with what it has learnt.</summary>
    public Func<ProgressInfo, Reply>? OnProgress { get; init; }

    /// <summary>Likewise, after each batch.</summary>
    public Func<TrainBatch, Reply>? OnBatch { get; init; }

    internal unsafe markov_train_options ToNative(NativeCall call) => new()
    {
        progress = call.StoppingCallback(OnProgress),
        user_data = call.UserData,
        on_batch = call.BatchCallback(OnBatch),
        optimiser = call.Text(Optimiser),
        learning_rate = Option.MayVanish(LearningRate),
        momentum = Option.MayVanish(Momentum),
        epochs = Option.NonZero(Epochs),
        batch_size = Option.NonZero(BatchSize),
        span = Option.NonZero(Span),
        seed = Seed,
        keep_order = KeepOrder ? 1 : 0,
        running_rate = Option.MayVanish(RunningRate),
    };
}
