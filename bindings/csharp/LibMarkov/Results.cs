namespace LibMarkov;

/// <summary>How likely the observations are. An impossible sequence scores minus infinity.</summary>
/// <param name="LogLikelihood">The sum over the sequences.</param>
/// <param name="Scores">The log-likelihood of each sequence.</param>
/// <param name="ImpossibleSteps">The step at which each became impossible, or -1.</param>
/// <param name="Report">What ran.</param>
public record Score(double LogLikelihood, double[] Scores, long[] ImpossibleSteps, Report Report);

/// <summary>The result of filtering or smoothing.</summary>
public sealed record Posterior : Score
{
    internal Posterior(Score score, double[,] probabilities) : base(score) =>
        Probabilities = probabilities;

    /// <summary>A row for each step and a column for each state; NaN in impossible sequences.</summary>
    public double[,] Probabilities { get; }
}

/// <summary>How likely the most probable path is, jointly with the observations.</summary>
/// <param name="LogProbability">The sum over the sequences.</param>
/// <param name="Scores">The joint log-probability of each sequence.</param>
/// <param name="ImpossibleSteps">The step at which each became impossible, or -1.</param>
/// <param name="Report">What ran.</param>
public record PathProbability(
    double LogProbability, double[] Scores, long[] ImpossibleSteps, Report Report);

/// <summary>The result of Viterbi decoding.</summary>
public sealed record Decoding : PathProbability
{
    internal Decoding(PathProbability probability, int[] path) : base(probability) => Path = path;

    /// <summary>The state at each step; -1 in impossible sequences.</summary>
    public int[] Path { get; }
}

/// <summary>What a model drew.</summary>
/// <param name="Values">A row for each step and a column for each feature.</param>
/// <param name="States">The hidden state at each step.</param>
public sealed record Sample(double[,] Values, int[] States);
