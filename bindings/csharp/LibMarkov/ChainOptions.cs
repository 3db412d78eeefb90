using LibMarkov.Native;

namespace LibMarkov;

/// <summary>What becomes of a state whose row is empty, or all zeros.</summary>
public enum Dangling
{
    /// <summary>It restarts if there is damping or a restart; otherwise it is an error.</summary>
    Auto = markov_dangling.MARKOV_DANGLING_AUTO,

    /// <summary>It moves to the restart distribution.</summary>
    Restart = markov_dangling.MARKOV_DANGLING_RESTART,

    /// <summary>It moves to any state with equal probability.</summary>
    Uniform = markov_dangling.MARKOV_DANGLING_UNIFORM,

    /// <summary>It stays where it is.</summary>
    Stay = markov_dangling.MARKOV_DANGLING_STAY,
}

/// <summary>How a <see cref="Chain"/> is made.</summary>
public sealed record ChainOptions
{
    /// <summary>Divide each row by its sum, which need not then be 1.</summary>
    public bool Normalise { get; init; }

    /// <summary>
    /// The probability, above 0 and up to 1, that a step follows the matrix and does not restart.
    /// The default is 1, and 0.85 for <see cref="Chain.PageRank"/>.
    /// </summary>
    public double? Damping { get; init; }

    /// <summary>Where a restart lands. Null means anywhere, with equal probability.</summary>
    public StateWeights? Restart { get; init; }

    /// <summary>The rule for states with no way out.</summary>
    public Dangling Dangling { get; init; }

    /// <summary>A distinct name for each state.</summary>
    public IReadOnlyList<string>? StateNames { get; init; }

    internal unsafe markov_chain_options ToNative(NativeCall call, StateSpace states) => new()
    {
        normalise = Normalise ? 1 : 0,
        damping = Option.NonZero(Damping),
        restart = call.Describe(Restart?.ToVector(states, "restart"), nameof(Restart)),
        dangling = (int)Dangling,
        state_names = call.Texts(states.Names, nameof(StateNames)),
        state_name_count = states.Names?.Count ?? 0,
    };
}
