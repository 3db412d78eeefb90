using LibMarkov.Native;

namespace LibMarkov;

/// <summary>What a callback tells a fit or a training.</summary>
public enum Reply
{
    /// <summary>Carry on.</summary>
    Continue = markov_reply.MARKOV_REPLY_CONTINUE,

    /// <summary>End now, and keep what has been learnt.</summary>
    Stop = markov_reply.MARKOV_REPLY_STOP,
}
