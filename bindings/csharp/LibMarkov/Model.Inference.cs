using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

public sealed unsafe partial class Model
{
    private delegate markov_status Inference(
        markov_model model, markov_observations* observations, markov_call_options* options,
        markov_array* rows, double* total, markov_sequence_results* each, markov_report* report);

    /// <summary>Gives the log-likelihood, in total and for each sequence.</summary>
    /// <inheritdoc cref="FilterInto" path="/param[@name!='probabilities' and @name!='allowImpossible']"/>
    public Score Score(
        Observations observations, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default) =>
        Infer(
            (model, input, options, _, total, each, report) =>
                markov_score(model, input, options, total, each, report),
            observations, default, allowImpossible: true, progress, cancellationToken);

    /// <summary>
    /// Scores collectively. Each rank gives the same model and its own sequences, of which it may have
    /// none. The total is that of all ranks, and the rest is this rank's.
    /// </summary>
    public Score Score(
        Observations observations, Executor executor, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(executor);
        using var call = new NativeCall();
        using var agreement = new Agreement(executor);
        try
        {
            call.Use(_handle);
            return Infer(
                (model, input, options, _, total, each, report) =>
                {
                    agreement.Ready();
                    return markov_executor_score(executor.Handle, model, input, options, total, each, report);
                },
                observations, default, allowImpossible: true, progress, cancellationToken);
        }
        catch (Exception error)
        {
            agreement.Fail(error);
            throw;
        }
    }

    /// <summary>Gives each step's state probabilities, given the observations up to it.</summary>
    /// <inheritdoc cref="FilterInto" path="/param[@name!='probabilities']"/>
    public Posterior Filter(
        Observations observations, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        double[,] rows = new double[observations.Rows, States];
        return new(FilterInto(observations, rows, allowImpossible, progress, cancellationToken), rows);
    }

    /// <summary>Filters into the caller's memory.</summary>
    /// <param name="observations">An array, a span, a batch of sequences or a Data.</param>
    /// <param name="probabilities">A row for each step and a column for each state.</param>
    /// <param name="allowImpossible">
    /// Mark sequences of probability zero in the result, instead of throwing
    /// <see cref="ImpossibleException"/>.
    /// </param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public Score FilterInto(
        Observations observations, OutputView probabilities, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Infer(markov_filter, observations, probabilities, allowImpossible, progress, cancellationToken);

    /// <summary>Gives each step's state probabilities, given its whole sequence.</summary>
    /// <inheritdoc cref="FilterInto" path="/param[@name!='probabilities']"/>
    public Posterior Smooth(
        Observations observations, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        double[,] rows = new double[observations.Rows, States];
        return new(SmoothInto(observations, rows, allowImpossible, progress, cancellationToken), rows);
    }

    /// <summary>Smooths into the caller's memory.</summary>
    /// <inheritdoc cref="FilterInto" path="/param"/>
    public Score SmoothInto(
        Observations observations, OutputView probabilities, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Infer(markov_smooth, observations, probabilities, allowImpossible, progress, cancellationToken);

    /// <summary>Gives the most probable state path. Computed ties go to the lowest state.</summary>
    /// <inheritdoc cref="FilterInto" path="/param[@name!='probabilities']"/>
    public Decoding Viterbi(
        Observations observations, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        int[] path = new int[observations.Rows];
        return new(ViterbiInto(observations, path, allowImpossible, progress, cancellationToken), path);
    }

    /// <summary>Decodes into the caller's vector of signed integers, one for each step.</summary>
    /// <inheritdoc cref="FilterInto" path="/param[@name!='probabilities']"/>
    public PathProbability ViterbiInto(
        Observations observations, OutputView path, bool allowImpossible = false,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        (double total, double[] scores, long[] impossibleSteps, Report report) =
            Infer(markov_viterbi, observations, path, allowImpossible, progress, cancellationToken);
        return new(total, scores, impossibleSteps, report);
    }

    /// <summary>
    /// Draws <paramref name="rows"/> observations and their states. For "network" and the two
    /// likelihood families, the observations have no columns.
    /// </summary>
    /// <inheritdoc cref="SampleInto" path="/param[@name!='values' and @name!='states']"/>
    public Sample Sample(
        int rows, ulong seed = 0, IEnumerable<long>? lengths = null, Array? covariates = null,
        Array? trials = null, Array? regressors = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        Option.AtLeast(rows, 0);
        bool emits = Family is not ("likelihood" or "log_likelihood" or "network");
        var draws = new Sample(new double[rows, emits ? Columns : 0], new int[rows]);
        OutputView values = emits ? draws.Values : default(OutputView);
        SampleInto(
            values, draws.States, seed, lengths, covariates, trials, regressors, progress,
            cancellationToken);
        return draws;
    }

    /// <summary>Draws into the caller's memory. One of the outputs may be left out.</summary>
    /// <param name="values">The observations, if the family can draw them.</param>
    /// <param name="states">The hidden states.</param>
    /// <param name="seed">Gives the same draws on every device.</param>
    /// <param name="lengths">The rows of each sequence. Null means one sequence.</param>
    /// <param name="covariates">As in <see cref="Observations.Covariates"/>.</param>
    /// <param name="trials">For "multinomial": the trials of each row, or one for all.</param>
    /// <param name="regressors">For "regression": those of each row, which join the values.</param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public void SampleInto(
        OutputView values = default, OutputView states = default, ulong seed = 0,
        IEnumerable<long>? lengths = null, Array? covariates = null,
        Array? trials = null, Array? regressors = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        long[]? rows = lengths?.ToArray();
        var options = new markov_sample_options
        {
            progress = call.Callback,
            user_data = call.UserData,
            seed = seed,
            lengths = call.Pin(rows),
            sequences = rows?.Length ?? 0,
            covariates = call.Describe(covariates),
            trials = call.Describe(trials),
            regressors = call.Describe(regressors),
        };
        fixed (byte* pinnedValues = values.View, pinnedStates = states.View)
        {
            markov_array drawn = values.View.At(pinnedValues), path = states.View.At(pinnedStates);
            call.Check(markov_sample(
                _handle, &options, values.View.IsAbsent ? null : &drawn,
                states.View.IsAbsent ? null : &path));
        }
    }

    private Score Infer(
        Inference inference, Observations observations, OutputView rows, bool allowImpossible,
        IProgress<ProgressInfo>? progress, CancellationToken cancellationToken)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        double[] scores = new double[observations.Sequences];
        long[] impossibleSteps = new long[scores.Length];
        Array.Fill(impossibleSteps, -1);
        var each = new markov_sequence_results
        {
            sequences = scores.Length,
            scores = call.Pin(scores),
            impossible_steps = call.Pin(allowImpossible ? impossibleSteps : null),
        };
        var report = new markov_report();
        double total;
        fixed (byte* from = observations.Values, to = rows.View)
        {
            markov_observations input = observations.At(from, call);
            markov_array output = rows.View.At(to);
            input.values = call.Apart(input.values, output);
            call.Check(inference(_handle, &input, &options, &output, &total, &each, &report));
        }
        return new(total, scores, impossibleSteps, Report.From(report));
    }
}
