using LibMarkov.Native;

namespace LibMarkov;

/// <summary>What a <see cref="Model"/> of N states and D columns or M symbols is made from.</summary>
/// <param name="Family">
/// "gaussian", "poisson", "categorical", "gaussian_mixture", "multinomial", "regression", "network",
/// "likelihood" or "log_likelihood"; a scalar family such as "gamma"; or a list with one for each
/// column, such as "gamma,von_mises".
/// </param>
public sealed record ModelSpec(string Family)
{
    /// <summary>
    /// "transitions" (N x N), "initial" (N; uniform if left out), and the family's: "means" (N x D)
    /// and "covariances", or "rates" (N x D), or "probabilities" (N x M).
    /// </summary>
    public Dictionary<string, Array> Parameters { get; init; } = [];

    /// <summary>For "gaussian": "full" (the default), "diag", "spherical" or "tied".</summary>
    public string? Covariance { get; init; }

    /// <summary>
    /// For "network", as in a <see cref="Network"/>. The parameters are then its own, "state_priors" (N),
    /// and optionally "window": the earlier and the later rows that it reads with each row.
    /// </summary>
    public string? Layers { get; init; }

    /// <summary>Divide each distribution by its sum, which need not then be 1.</summary>
    public bool Normalise { get; init; }

    /// <summary>A distinct name for each column.</summary>
    public IReadOnlyList<string>? ColumnNames { get; init; }

    /// <summary>For "categorical": a distinct name for each symbol.</summary>
    public IReadOnlyList<string>? SymbolNames { get; init; }

    /// <summary>If the transitions vary in time: a distinct name for each covariate.</summary>
    public IReadOnlyList<string>? CovariateNames { get; init; }

    internal unsafe markov_model_spec ToNative(NativeCall call) => new()
    {
        family = call.Text(Family),
        covariance = call.Text(Covariance),
        layers = call.Text(Layers),
        parameters = call.Parameters(Parameters),
        parameter_count = Parameters.Count,
        normalise = Normalise ? 1 : 0,
        column_names = call.Texts(ColumnNames),
        column_name_count = ColumnNames?.Count ?? 0,
        covariate_names = call.Texts(CovariateNames),
        covariate_name_count = CovariateNames?.Count ?? 0,
        symbol_names = call.Texts(SymbolNames),
        symbol_name_count = SymbolNames?.Count ?? 0,
    };
}
