using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>
/// The filter of one sequence that grows, in constant memory. A call that throws leaves it as it was.
/// </summary>
public sealed unsafe class StreamingFilter : IDisposable
{
    private readonly markov_stream _handle;

    /// <summary>Begins a sequence.</summary>
    /// <param name="model">May be disposed before the filter is.</param>
    /// <param name="lag">How many steps <see cref="Smoothed"/> may look back.</param>
    public StreamingFilter(Model model, int lag = 0)
        : this(model, call =>
        {
            var options = new markov_stream_options { lag = lag };
            call.Check(markov_stream_create(model.Handle, &options, out markov_stream stream));
            return stream;
        })
    {
    }

    private StreamingFilter(Model model, Func<NativeCall, markov_stream> create)
    {
        ArgumentNullException.ThrowIfNull(model);
        using var call = new NativeCall();
        (_handle, Model) = (create(call), model);
        Lag = (int)Describe().lag;
        _handle.Weigh((Lag + 1L) * model.States * sizeof(double));
    }

    /// <summary>The model that it runs on.</summary>
    public Model Model { get; }

    /// <summary>How many steps <see cref="Smoothed"/> may look back.</summary>
    public int Lag { get; }

    /// <summary>The observations so far.</summary>
    public long Steps => Describe().steps;

    /// <summary>The log-likelihood of the observations so far.</summary>
    public double LogLikelihood => Describe().log_likelihood;

    /// <summary>Resumes a saved filter, bit for bit, with the model that it ran on.</summary>
    /// <exception cref="MarkovIOException">The file cannot be read.</exception>
    /// <exception cref="MarkovFormatException">The file is broken, too new, or of another model.</exception>
    public static StreamingFilter Load(Model model, string path) => new(model, call =>
    {
        call.Check(markov_stream_load(model.Handle, call.Text(path), out markov_stream stream));
        return stream;
    });

    /// <summary>Resumes from the text that <see cref="ToJson"/> gave.</summary>
    /// <exception cref="MarkovFormatException">The text is broken, too new, or of another model.</exception>
    public static StreamingFilter FromJson(Model model, string json) => new(model, call =>
    {
        call.Check(markov_stream_from_json(model.Handle, call.Text(json), out markov_stream stream));
        return stream;
    });

    /// <summary>Adds one observation of one column. NaN is missing.</summary>
    public void Push(double value) => Push(new ReadOnlySpan<double>(in value));

    /// <summary>Adds one observation, with a value for each column. NaN is missing.</summary>
    public void Push(ReadOnlySpan<double> row)
    {
        fixed (double* values = row)
        {
            MarkovException.ThrowIfFailed(markov_stream_push(_handle, values, row.Length));
        }
    }

    /// <summary>Adds all the rows of one sequence or, if it throws, none.</summary>
    /// <inheritdoc cref="Model.Score(Observations, IProgress{ProgressInfo}, CancellationToken)" path="/param"/>
    public void PushBlock(
        Observations observations, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        fixed (byte* values = observations.Values)
        {
            markov_observations input = observations.At(values, call);
            call.Check(markov_stream_push_block(_handle, &input, &options));
        }
    }

    /// <summary>Gives the latest step's state probabilities.</summary>
    public double[] Filtered()
    {
        using var call = new NativeCall();
        double[] probabilities = new double[Model.States];
        call.Check(markov_stream_filtered(_handle, call.PinArray(probabilities)));
        return probabilities;
    }

    /// <summary>Gives an earlier step's state probabilities, given all so far.</summary>
    /// <param name="lag">The steps before the latest. Null means <see cref="Lag"/>.</param>
    public double[] Smoothed(int? lag = null)
    {
        using var call = new NativeCall();
        double[] probabilities = new double[Model.States];
        call.Check(markov_stream_smoothed(_handle, lag ?? Lag, call.PinArray(probabilities)));
        return probabilities;
    }

    /// <summary>Forecasts from the latest step.</summary>
    /// <inheritdoc cref="Model.Forecast" path="/param[@name!='observations' and @name!='allowImpossible']"/>
    public Forecast Forecast(
        int horizon = 1, bool means = true, double[]? levels = null,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        var tables = new ForecastTables(Model, 1, horizon, means, levels);
        markov_forecast_outputs outputs = tables.ToNative(call);
        call.Check(markov_stream_forecast(_handle, horizon, &options, &outputs));
        return tables.Of(0);
    }

    /// <summary>Writes the state as JSON. The file is replaced whole or not at all.</summary>
    public void Save(string path)
    {
        using var call = new NativeCall();
        call.Check(markov_stream_save(_handle, call.Text(path)));
    }

    /// <summary>Gives the text that <see cref="Save"/> writes.</summary>
    public string ToJson()
    {
        byte* json;
        MarkovException.ThrowIfFailed(markov_stream_to_json(_handle, &json));
        return NativeText.Read(json);
    }

    /// <summary>Releases the filter, once any calls that use it have returned.</summary>
    public void Dispose() => _handle.Dispose();

    private markov_stream_info Describe()
    {
        var info = new markov_stream_info();
        MarkovException.ThrowIfFailed(markov_stream_describe(_handle, &info));
        return info;
    }
}
