using LibMarkov.Native;

namespace LibMarkov;

/// <summary>
/// The options of <see cref="Normalisation"/>. Each array is a vector with a value for each channel. Null
/// means the default, and 0 never does. Layer normalisation takes only the first three.
/// </summary>
public sealed record NormOptions
{
    /// <summary>The default is ones.</summary>
    public Array? Scale { get; init; }

    /// <summary>The default is zeros.</summary>
    public Array? Shift { get; init; }

    /// <summary>Added to the variance. The default is 1e-5.</summary>
    public double? Epsilon { get; init; }

    /// <summary>The channels are the second axis, before the spatial extent, and not the last.</summary>
    public bool ChannelsFirst { get; init; }

    /// <summary>Take each channel's mean and variance from the input, and not the running ones.</summary>
    public bool Training { get; init; }

    /// <summary>Optional when training, which moves it in place towards the input's mean.</summary>
    public Array? RunningMean { get; init; }

    /// <summary>Likewise, towards the input's unbiased variance.</summary>
    public Array? RunningVariance { get; init; }

    /// <summary>How far those move. The default is 0.1.</summary>
    public double? RunningRate { get; init; }

    /// <summary>When training, receives the means that were used.</summary>
    public Array? BatchMean { get; init; }

    /// <summary>When training, receives the variances that were used.</summary>
    public Array? BatchVariance { get; init; }

    internal unsafe markov_norm_options ToNative(NativeCall call) => new()
    {
        progress = call.Callback,
        user_data = call.UserData,
        scale = call.Describe(Scale),
        shift = call.Describe(Shift),
        epsilon = Option.NonZero(Epsilon),
        channels_first = ChannelsFirst ? 1 : 0,
        training = Training ? 1 : 0,
        running_mean = call.PinArray(RunningMean),
        running_variance = call.PinArray(RunningVariance),
        running_rate = Option.MayVanish(RunningRate),
        batch_mean = call.PinArray(BatchMean),
        batch_variance = call.PinArray(BatchVariance),
    };
}
