using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>An immutable stack of layers, with its copy on the device.</summary>
public sealed unsafe partial class Network : IDisposable
{
    /// <summary>Points into memory that the handle owns.</summary>
    private readonly Dictionary<string, markov_array> _parameters = [];

    /// <summary>Makes a network.</summary>
    /// <param name="inputs">The columns of its inputs.</param>
    /// <param name="layers">
    /// In order, as "dense:256,batch_norm,relu,dense:10". There are also "recurrent:N", "layer_norm",
    /// "leaky_relu", "tanh" and "logistic".
    /// </param>
    /// <param name="loss">"cross_entropy" (the default), which adds a softmax, or "squared_error".</param>
    /// <param name="seed">Draws the weights that <paramref name="parameters"/> leaves out.</param>
    /// <param name="parameters">Copied. A name ends with its layer's position, as "weights_0".</param>
    /// <param name="engine">Null means <see cref="Engine.Default"/>.</param>
    public Network(
        int inputs, string layers, string? loss = null, ulong seed = 0,
        IReadOnlyDictionary<string, Array>? parameters = null, Engine? engine = null)
        : this((engine ?? Engine.Default).Handle, (call, owner) =>
        {
            var spec = new markov_network_spec
            {
                inputs = inputs,
                layers = call.Text(layers),
                loss = call.Text(loss),
                seed = seed,
                parameters = call.Parameters(parameters),
                parameter_count = parameters?.Count ?? 0,
            };
            call.Check(markov_network_create(owner, &spec, out markov_network network));
            return network;
        })
    {
    }

    internal Network(markov_engine engine, Func<NativeCall, markov_engine, markov_network> create)
    {
        using var call = new NativeCall();
        call.Use(engine);
        Handle = create(call, engine);
        Handle.AfterDestroy(engine.Retain());
        EngineHandle = engine;

        var info = new markov_network_info();
        call.Check(markov_network_describe(Handle, &info));
        (Inputs, Outputs) = ((int)info.inputs, (int)info.outputs);
        (Layers, LossName) = (NativeText.Read(info.layers), NativeText.Read(info.loss));
        string[] names = new string[info.parameter_count];
        for (int index = 0; index < names.Length; index++)
        {
            names[index] = NativeText.Read(info.parameters[index].name);
            _parameters[names[index]] = info.parameters[index].values;
        }
        ParameterNames = names.AsReadOnly();
        Handle.Weigh(_parameters.Values.Sum(ArrayLayout.Reach));
    }

    /// <summary>The columns of its inputs.</summary>
    public int Inputs { get; }

    /// <summary>The columns of its outputs.</summary>
    public int Outputs { get; }

    /// <summary>The layers in order, as the constructor takes them.</summary>
    public string Layers { get; }

    /// <summary>"cross_entropy" or "squared_error".</summary>
    public string LossName { get; }

    /// <summary>Those of each layer in turn.</summary>
    public IReadOnlyList<string> ParameterNames { get; }

    internal markov_network Handle { get; }

    internal markov_engine EngineHandle { get; }

    /// <summary>Reads a network's file, from any of the library's languages.</summary>
    /// <exception cref="MarkovIOException">The file cannot be read.</exception>
    /// <exception cref="MarkovFormatException">The file is broken, too new, or of another kind.</exception>
    public static Network Load(string path, Engine? engine = null) =>
        new((engine ?? Engine.Default).Handle, (call, owner) =>
        {
            call.Check(markov_network_load(owner, call.Text(path), out markov_network network));
            return network;
        });

    /// <summary>Reads the text of a network's file.</summary>
    /// <exception cref="MarkovFormatException">The text is broken, too new, or of another kind.</exception>
    public static Network FromJson(string json, Engine? engine = null) =>
        new((engine ?? Engine.Default).Handle, (call, owner) =>
        {
            call.Check(markov_network_from_json(owner, call.Text(json), out markov_network network));
            return network;
        });

    /// <summary>Writes the network as JSON. The file is replaced whole or not at all.</summary>
    public void Save(string path)
    {
        using var call = new NativeCall();
        call.Check(markov_network_save(Handle, call.Text(path)));
    }

    /// <summary>Gives the text that <see cref="Save"/> writes.</summary>
    public string ToJson()
    {
        // The network owns the text, so it must outlive the copying.
        using var call = new NativeCall();
        call.Use(Handle);
        byte* json;
        call.Check(markov_network_to_json(Handle, &json));
        return NativeText.Read(json);
    }

    /// <summary>Copies a parameter, as an array of doubles of its own rank.</summary>
    public Array Get(string name)
    {
        using var call = new NativeCall();
        call.Use(Handle);
        if (!_parameters.TryGetValue(name, out markov_array source))
        {
            throw new InvalidArgumentException(
                $"the network has no parameter \"{name}\", but has [{string.Join(", ", ParameterNames)}]");
        }
        var values = Array.CreateInstance(typeof(double), ArrayLayout.Shape(source));
        long bytes = ArrayLayout.Reach(source);
        Buffer.MemoryCopy(source.data, call.PinArray(values)->data, bytes, bytes);
        return values;
    }

    /// <summary>Releases the network, once any calls that use it have returned.</summary>
    public void Dispose() => Handle.Dispose();
}
