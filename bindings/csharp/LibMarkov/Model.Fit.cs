using LibMarkov.Native;

namespace LibMarkov;

public sealed unsafe partial class Model
{
    /// <summary>How the fit went; null unless a fit made this model.</summary>
    public FitReport? FitReport { get; private set; }

    /// <summary>
    /// Fits a model by Baum-Welch. By default it tries many starts, carries the best to convergence
    /// and orders the states by the first column's mean or rate, or by the mean symbol.
    /// </summary>
    /// <param name="observations">An array, a span, a batch of sequences or a Data.</param>
    /// <param name="states">May be null where a start or a likelihood family settles it.</param>
    /// <param name="options">Null means the defaults.</param>
    /// <param name="engine">
    /// Null means that of the start, else that of the Data, else that of the executor, else
    /// <see cref="Engine.Default"/>.
    /// </param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public static Model Fit(
        Observations observations, int? states = null, FitOptions? options = null, Engine? engine = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var agreement = new Agreement(options?.Executor);
        try
        {
            markov_engine owner = engine?.Handle ?? options?.Start?.EngineHandle
                ?? observations.Data?.EngineHandle ?? (options?.Executor?.Engine ?? Engine.Default).Handle;
            using var call = new NativeCall(progress, cancellationToken);
            call.Use(owner);
            markov_fit_options given = (options ?? new()).ToNative(call);
            int count = Option.NonZero(states);
            var outcome = new markov_fit_report();
            var report = new markov_report();
            fixed (byte* values = observations.Values)
            {
                markov_observations input = observations.At(values, call);
                agreement.Ready();
                call.Check(NativeMethods.markov_fit(
                    owner, &input, count, &given, out markov_model model, &outcome, &report));
                return new(owner, (_, _) => model) { FitReport = FitReport.From(outcome, report) };
            }
        }
        catch (Exception error)
        {
            agreement.Fail(error);
            throw;
        }
    }
}
