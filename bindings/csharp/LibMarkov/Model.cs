using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>An immutable hidden Markov model, with its copy on the device.</summary>
public sealed unsafe partial class Model : IDisposable
{
    private readonly markov_model _handle;
    private readonly Dictionary<string, int[]> _shapes = [];

    /// <summary>Makes a model from a copy of the given parameters.</summary>
    /// <param name="spec">The family and the parameters.</param>
    /// <param name="engine">Null means <see cref="Engine.Default"/>.</param>
    public Model(ModelSpec spec, Engine? engine = null)
        : this((engine ?? Engine.Default).Handle, (call, owner) => Create(call, owner, spec))
    {
    }

    private Model(markov_engine engine, Func<NativeCall, markov_engine, markov_model> create)
    {
        using var call = new NativeCall();
        call.Use(engine);
        _handle = create(call, engine);
        _handle.AfterDestroy(engine.Retain());
        EngineHandle = engine;

        var info = new markov_model_info();
        call.Check(markov_model_describe(_handle, &info));
        Family = NativeText.Read(info.family);
        Covariance = NativeText.Read(info.covariance) is { Length: > 0 } kind ? kind : null;
        Layers = NativeText.Read(info.layers) is { Length: > 0 } layers ? layers : null;
        (States, Columns, Symbols) = ((int)info.states, (int)info.columns, (int)info.symbols);
        (Components, Lags) = ((int)info.components, (int)info.lags);
        FreeParameters = info.free_parameters;
        ColumnNames = NativeText.Read(info.column_names, info.column_name_count);
        SymbolNames = NativeText.Read(info.symbol_names, info.symbol_name_count);
        (Covariates, TransitionMatrices) = ((int)info.covariates, (int)info.transition_matrices);
        CovariateNames = NativeText.Read(info.covariate_names, info.covariate_name_count);
        string[] names = new string[info.parameter_count];
        for (int index = 0; index < names.Length; index++)
        {
            names[index] = NativeText.Read(info.parameters[index].name);
            _shapes[names[index]] = ArrayLayout.Shape(info.parameters[index].values);
        }
        ParameterNames = names.AsReadOnly();
        _handle.Weigh(FreeParameters * sizeof(double));
    }

    /// <summary>The emission family, as in <see cref="ModelSpec"/>.</summary>
    public string Family { get; }

    /// <summary>The kind of covariance; null unless the family has a choice.</summary>
    public string? Covariance { get; }

    /// <summary>Those of its network; null unless the family is "network".</summary>
    public string? Layers { get; }

    /// <summary>The number of hidden states.</summary>
    public int States { get; }

    /// <summary>The columns of its observations.</summary>
    public int Columns { get; }

    /// <summary>The size of the alphabet; 0 unless the family is "categorical".</summary>
    public int Symbols { get; }

    /// <summary>The components of each state; 0 unless the family is "gaussian_mixture".</summary>
    public int Components { get; }

    /// <summary>The earlier responses that a "regression" takes as regressors.</summary>
    public int Lags { get; }

    /// <summary>The degrees of freedom of all its parameters.</summary>
    public long FreeParameters { get; }

    /// <summary>The name of each column; empty if they have none.</summary>
    public IReadOnlyList<string> ColumnNames { get; }

    /// <summary>The name of each symbol; empty if they have none.</summary>
    public IReadOnlyList<string> SymbolNames { get; }

    /// <summary>The columns of covariates that it needs; 0 unless its transitions vary.</summary>
    public int Covariates { get; }

    /// <summary>The matrices that its covariate chooses from; otherwise 0.</summary>
    public int TransitionMatrices { get; }

    /// <summary>The name of each covariate; empty if they have none.</summary>
    public IReadOnlyList<string> CovariateNames { get; }

    /// <summary>"initial", "transitions", the family's, then a logit's or a sparse matrix's.</summary>
    public IReadOnlyList<string> ParameterNames { get; }

    internal markov_model Handle => _handle;

    private markov_engine EngineHandle { get; }

    /// <summary>Reads a model file, from any of the library's languages.</summary>
    /// <exception cref="MarkovIOException">The file cannot be read.</exception>
    /// <exception cref="MarkovFormatException">The file is broken, or too new.</exception>
    public static Model Load(string path, Engine? engine = null) =>
        new((engine ?? Engine.Default).Handle, (call, owner) =>
        {
            call.Check(markov_model_load(owner, call.Text(path), out markov_model model));
            return model;
        });

    /// <summary>Reads the text of a model file.</summary>
    /// <exception cref="MarkovFormatException">The text is broken, or too new.</exception>
    public static Model FromJson(string json, Engine? engine = null) =>
        new((engine ?? Engine.Default).Handle, (call, owner) =>
        {
            call.Check(markov_model_from_json(owner, call.Text(json), out markov_model model));
            return model;
        });

    /// <summary>Writes the model as JSON. The file is replaced whole or not at all.</summary>
    public void Save(string path)
    {
        using var call = new NativeCall();
        call.Check(markov_model_save(_handle, call.Text(path)));
    }

    /// <summary>Gives the text that <see cref="Save"/> writes.</summary>
    public string ToJson()
    {
        // The model owns the text, so it must outlive the copying.
        using var call = new NativeCall();
        call.Use(_handle);
        byte* json;
        call.Check(markov_model_to_json(_handle, &json));
        return NativeText.Read(json);
    }

    /// <summary>Copies a parameter, as an array of doubles of its own rank.</summary>
    public Array Get(string name)
    {
        var values = Array.CreateInstance(typeof(double), ShapeOf(name));
        GetInto(name, values);
        return values;
    }

    /// <summary>Copies a parameter that is a vector, such as the means of one column.</summary>
    public double[] GetVector(string name)
    {
        double[] values = new double[ShapeOf(name).Aggregate((size, extent) => size * extent)];
        GetInto(name, values);
        return values;
    }

    /// <summary>Copies a parameter into memory of its shape, less any axes of extent 1.</summary>
    public void GetInto(string name, OutputView values)
    {
        using var call = new NativeCall();
        fixed (byte* pinned = values.View)
        {
            markov_array output = values.View.At(pinned);
            call.Check(markov_model_get(_handle, call.Text(name), &output));
        }
    }

    /// <summary>Makes a new model like this one, with one parameter replaced.</summary>
    public Model With(string name, Array values) =>
        With(new Dictionary<string, Array> { [name] = values });

    /// <summary>Makes a new model like this one, with the given parameters replaced.</summary>
    public Model With(IReadOnlyDictionary<string, Array> parameters)
    {
        ArgumentNullException.ThrowIfNull(parameters);
        return new(EngineHandle, (call, _) =>
        {
            call.Check(markov_model_set(
                _handle, call.Parameters(parameters), parameters.Count, out markov_model model));
            return model;
        });
    }

    /// <summary>Releases the model, once any calls that use it have returned.</summary>
    public void Dispose() => _handle.Dispose();

    private static markov_model Create(NativeCall call, markov_engine engine, ModelSpec spec)
    {
        ArgumentNullException.ThrowIfNull(spec);
        markov_model_spec given = spec.ToNative(call);
        call.Check(markov_model_create(engine, &given, out markov_model model));
        return model;
    }

    // An unknown name gets any shape, so that the library can say what is wrong with it.
    private int[] ShapeOf(string name) => _shapes.GetValueOrDefault(name, [0]);
}
