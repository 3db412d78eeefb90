using LibMarkov.Native;

namespace LibMarkov;

/// <summary>What can be said of one entry of a parameter.</summary>
public enum EntryKind
{
    /// <summary>It has a standard error.</summary>
    Regular = markov_entry_kind.MARKOV_ENTRY_REGULAR,

    /// <summary>It was not fitted. Its error is 0.</summary>
    Fixed = markov_entry_kind.MARKOV_ENTRY_FIXED,

    /// <summary>It is at the edge of its range. Its error is NaN, and the others' take it as known.</summary>
    Boundary = markov_entry_kind.MARKOV_ENTRY_BOUNDARY,

    /// <summary>The information is singular, or the model is at no maximum. Its error is infinite.</summary>
    Undetermined = markov_entry_kind.MARKOV_ENTRY_UNDETERMINED,
}

/// <summary>The standard errors of a fitted model.</summary>
/// <param name="Errors">For each parameter's name, the errors of its entries, row after row.</param>
/// <param name="Kinds">Likewise, what can be said of each.</param>
/// <param name="LogLikelihood">That of the model.</param>
/// <param name="BoundaryEntries">The entries that are <see cref="EntryKind.Boundary"/>.</param>
/// <param name="UndeterminedEntries">The entries that are <see cref="EntryKind.Undetermined"/>.</param>
/// <param name="DistanceToMaximum">In standard errors. Doubt them if it passes about 0.1.</param>
/// <param name="Report">What ran.</param>
public sealed record StandardErrors(
    IReadOnlyDictionary<string, double[]> Errors, IReadOnlyDictionary<string, EntryKind[]> Kinds,
    double LogLikelihood, long BoundaryEntries, long UndeterminedEntries, double DistanceToMaximum,
    Report Report);

/// <summary>The fit with one of the numbers of states that were tried.</summary>
/// <param name="States">That number.</param>
/// <param name="LogLikelihood">The log-likelihood of its model.</param>
/// <param name="Aic">Akaike's information criterion.</param>
/// <param name="Bic">The Bayesian criterion, by which the choice is made.</param>
/// <param name="FreeParameters">The degrees of freedom that were fitted.</param>
/// <param name="Converged">Whether the fit met the stopping rule.</param>
/// <param name="Starts">The starts that were tried.</param>
/// <param name="CollapsedStarts">Those that collapsed. If all did, it was passed over.</param>
public sealed record Candidate(
    int States, double LogLikelihood, double Aic, double Bic, long FreeParameters, bool Converged,
    long Starts, long CollapsedStarts);

public sealed unsafe partial class Model
{
    /// <summary>The fits that <see cref="ChooseStates"/> made and compared, if it made this model.</summary>
    public IReadOnlyList<Candidate> Candidates { get; private set; } = [];

    /// <summary>
    /// As <see cref="Fit"/> for each number of states from <paramref name="least"/> to
    /// <paramref name="most"/>. Returns the model with the lowest BIC.
    /// </summary>
    public static Model ChooseStates(
        Observations observations, int least, int most, FitOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var agreement = new Agreement(options?.Executor);
        try
        {
            Option.AtLeast(least, 1);
            Option.AtLeast(most, least);
            markov_engine owner = engine?.Handle ?? observations.Data?.EngineHandle
                ?? (options?.Executor?.Engine ?? Engine.Default).Handle;
            using var call = new NativeCall(progress, cancellationToken);
            call.Use(owner);
            markov_fit_options given = (options ?? new()).ToNative(call);
            markov_fit_report[] fits = [.. Enumerable.Repeat(new markov_fit_report(), most - least + 1)];
            var report = new markov_report();
            fixed (byte* values = observations.Values)
            {
                markov_observations input = observations.At(values, call);
                agreement.Ready();
                call.Check(NativeMethods.markov_choose_states(
                    owner, &input, least, most, &given, out markov_model handle, call.Pin(fits),
                    &report));
                var model = new Model(owner, (_, _) => handle);
                model.FitReport = FitReport.From(fits[model.States - least], report) with
                {
                    Stopped = fits.Any(fit => fit.stopped != 0),
                };
                model.Candidates =
                [
                    .. fits.Select((fit, index) => new Candidate(
                        least + index, fit.log_likelihood, fit.aic, fit.bic, fit.free_parameters,
                        fit.converged != 0, fit.starts, fit.collapsed_starts))
                        .Where(candidate => candidate.Starts > 0),
                ];
                return model;
            }
        }
        catch (Exception error)
        {
            agreement.Fail(error);
            throw;
        }
    }

    /// <summary>
    /// Gives the errors of a model that was fitted to these observations, with this
    /// <paramref name="initial"/> rule and these <paramref name="fixedParameters"/>.
    /// </summary>
    public StandardErrors StandardErrors(
        Observations observations, InitialDistribution initial = InitialDistribution.Free,
        IEnumerable<string>? fixedParameters = null, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        var options = new markov_standard_error_options
        {
            progress = call.Callback,
            user_data = call.UserData,
            @fixed = call.Text(string.Join(',', fixedParameters ?? []), nameof(fixedParameters)),
            initial = (int)initial,
        };
        var places = new Dictionary<string, Range>();
        int entries = 0;
        foreach (string name in ParameterNames)
        {
            int first = entries;
            entries += ShapeOf(name).Aggregate((size, extent) => size * extent);
            places[name] = first..entries;
        }
        double[] errors = new double[entries];
        int[] codes = new int[entries];
        OutputView errorView = errors, codeView = codes;
        var summary = new markov_standard_error_report();
        var report = new markov_report();
        fixed (byte* values = observations.Values, pinnedErrors = errorView.View, pinnedCodes = codeView.View)
        {
            markov_observations input = observations.At(values, call);
            markov_array errorArray = errorView.View.At(pinnedErrors);
            markov_array codeArray = codeView.View.At(pinnedCodes);
            call.Check(NativeMethods.markov_standard_errors(
                _handle, &input, &options, &errorArray, &codeArray, &summary, &report));
        }
        EntryKind[] kinds = Array.ConvertAll(codes, code => (EntryKind)code);
        return new(
            places.ToDictionary(place => place.Key, place => errors[place.Value]),
            places.ToDictionary(place => place.Key, place => kinds[place.Value]),
            summary.log_likelihood, summary.boundary_entries, summary.undetermined_entries,
            summary.distance_to_maximum, Report.From(report));
    }
}
