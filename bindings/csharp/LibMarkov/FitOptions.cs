using LibMarkov.Native;

namespace LibMarkov;

/// <summary>How a fit treats the initial distribution, which all sequences share.</summary>
public enum InitialDistribution
{
    /// <summary>Fitted like any other parameter.</summary>
    Free = markov_initial.MARKOV_INITIAL_FREE,

    /// <summary>Held uniform.</summary>
    Uniform = markov_initial.MARKOV_INITIAL_UNIFORM,

    /// <summary>Tied to the stationary distribution of the transitions.</summary>
    Stationary = markov_initial.MARKOV_INITIAL_STATIONARY,
}

/// <summary>The options of <see cref="Model.Fit"/>. Null means the default.</summary>
public sealed record FitOptions
{
    /// <summary>
    /// As in <see cref="ModelSpec"/>. The default is the start's, else "categorical" if there are symbols,
    /// else "gaussian".
    /// </summary>
    public string? Family { get; init; }

    /// <inheritdoc cref="ModelSpec.Covariance"/>
    public string? Covariance { get; init; }

    /// <summary>The alphabet's size. The default comes from the names, else from the data.</summary>
    public int? Symbols { get; init; }

    /// <summary>For "gaussian_mixture": the components of each state. The default is 2.</summary>
    public int? Components { get; init; }

    /// <summary>For "regression": the earlier responses that are regressors too.</summary>
    public int Lags { get; init; }

    /// <summary>Continue from this model instead of searching. Its states keep their order.</summary>
    public Model? Start { get; init; }

    /// <summary>The names of the parameters of the start to hold fixed.</summary>
    public IReadOnlyList<string>? Fixed { get; init; }

    /// <summary>How the initial distribution is treated.</summary>
    public InitialDistribution Initial { get; init; }

    /// <summary>The seed of the search.</summary>
    public ulong Seed { get; init; }

    /// <summary>The starts that the search tries. The default falls as the data grows.</summary>
    public long? Starts { get; init; }

    /// <summary>The most rounds of any one run. The default is 10,000.</summary>
    public long? MaxRounds { get; init; }

    /// <summary>
    /// A run has converged when a round gains less log-likelihood than this. The default is 1e-9
    /// for each row (1e-6 in float32). A negative value runs every round.
    /// </summary>
    public double? Tolerance { get; init; }

    /// <summary>The least variance. The default is 1e-12 of each column's variance.</summary>
    public double? VarianceFloor { get; init; }

    /// <inheritdoc cref="ModelSpec.ColumnNames"/>
    public IReadOnlyList<string>? ColumnNames { get; init; }

    /// <inheritdoc cref="ModelSpec.SymbolNames"/>
    public IReadOnlyList<string>? SymbolNames { get; init; }

    /// <inheritdoc cref="ModelSpec.CovariateNames"/>
    public IReadOnlyList<string>? CovariateNames { get; init; }

    /// <summary>
    /// The matrices of transitions that the one covariate chooses from. Without it, any covariates
    /// make the transitions a multinomial logit.
    /// </summary>
    public int? TransitionMatrices { get; init; }

    /// <summary>
    /// Imagined observations that every round adds to the real ones, by name: for example,
    /// pseudo-counts under "transitions". Each array broadcasts, so one element will do.
    /// </summary>
    public Dictionary<string, Array> Priors { get; init; } = [];

    /// <summary>
    /// Makes the fit collective. Each rank gives its own sequences, of which it may have none, and the
    /// same options. All get the same model.
    /// </summary>
    public Executor? Executor { get; init; }

    /// <summary>The path of a file that is replaced, atomically, as the fit goes on.</summary>
    public string? Checkpoint { get; init; }

    /// <summary>The rounds between checkpoints. The default is 5.</summary>
    public long? CheckpointRounds { get; init; }

    /// <summary>Continue from the checkpoint if it exists, on any number of ranks.</summary>
    public bool Resume { get; init; }

    /// <summary>Runs on the calling thread, and may end the fit with its best model so far.</summary>
    public Func<ProgressInfo, Reply>? OnProgress { get; init; }

    private bool IsCategorical => Start is null && (Symbols is not null || SymbolNames is { Count: > 0 });

    internal unsafe markov_fit_options ToNative(NativeCall call) => new()
    {
        progress = call.StoppingCallback(OnProgress),
        user_data = call.UserData,
        family = call.Text(Family ?? (IsCategorical ? "categorical" : null), nameof(Family)),
        covariance = call.Text(Covariance),
        symbols = Option.NonZero(Symbols),
        components = Option.NonZero(Components),
        lags = Lags,
        start = call.Use(Start?.Handle),
        @fixed = call.Text(string.Join(',', Fixed ?? []), nameof(Fixed)),
        initial = (int)Initial,
        seed = Seed,
        starts = Option.NonZero(Starts),
        max_rounds = Option.NonZero(MaxRounds),
        tolerance = Option.MayVanish(Tolerance),
        variance_floor = Option.MayVanish(VarianceFloor),
        column_names = call.Texts(ColumnNames),
        column_name_count = ColumnNames?.Count ?? 0,
        symbol_names = call.Texts(SymbolNames),
        symbol_name_count = SymbolNames?.Count ?? 0,
        covariate_names = call.Texts(CovariateNames),
        covariate_name_count = CovariateNames?.Count ?? 0,
        transition_matrices = Option.NonZero(TransitionMatrices),
        priors = call.Parameters(Priors),
        prior_count = Priors.Count,
        executor = call.Use(Executor?.Handle),
        checkpoint = call.Text(Checkpoint),
        checkpoint_rounds = Option.NonZero(CheckpointRounds),
        resume = Resume ? 1 : 0,
    };
}
