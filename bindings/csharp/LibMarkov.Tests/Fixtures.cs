using System.Text.Json;

namespace LibMarkov.Tests;

/// <summary>The cases that every language runs. bindings/fixtures/README.md has their format.</summary>
internal static class Fixtures
{
    private delegate object Call(IProgress<ProgressInfo>? progress, CancellationToken token);

    private static readonly Dictionary<string, Type> Errors = new()
    {
        ["MARKOV_ERROR_INVALID_ARGUMENT"] = typeof(InvalidArgumentException),
        ["MARKOV_ERROR_IMPOSSIBLE"] = typeof(ImpossibleException),
        ["MARKOV_ERROR_UNSUPPORTED"] = typeof(UnsupportedException),
        ["MARKOV_ERROR_DEVICE"] = typeof(DeviceException),
        ["MARKOV_ERROR_IO"] = typeof(MarkovIOException),
        ["MARKOV_ERROR_FORMAT"] = typeof(MarkovFormatException),
    };

    public static IEnumerable<(string Name, Action Run)> All()
    {
        JsonElement file = JsonSerializer.Deserialize<JsonElement>(
            File.ReadAllText(Path.Combine(Program.Root, "bindings/fixtures/cases.json")));
        double tolerance = file.GetProperty("tolerance").GetDouble();
        True(file.GetProperty("cases").GetArrayLength() > 0);
        foreach (Case test in file.GetProperty("cases").EnumerateArray().Select(item => new Case(item)))
        {
            yield return (test.Get<string>("name")!, () => Run(test, tolerance));
        }
    }

    private static void Run(Case test, double tolerance)
    {
        Call call = Prepare(test);
        if (test.Child("error") is { } error)
        {
            Throws(
                Errors[error.Get<string>("status")!], () => call(null, default),
                error.Get<string[]>("fragments")!);
        }
        else if (test.Get<bool>("cancel"))
        {
            var stop = new TimeoutException();
            Equal(stop, Throws<TimeoutException>(() => call(new Listener(_ => throw stop), default)));
            var token = new CancellationToken(canceled: true);
            Equal(token, Throws<OperationCanceledException>(() => call(null, token)).CancellationToken);
        }
        else
        {
            Compare(test.Child("expect")!, call(null, default), tolerance);
        }
        Equal("", string.Join(", ", test.UnreadKeys));
    }

    /// <summary>Reads all the inputs, but makes no object until the call runs.</summary>
    private static Call Prepare(Case test)
    {
        Case options = test.Child("options") ?? new(JsonSerializer.Deserialize<JsonElement>("{}"));
        Case? chain = test.Child("chain"), series = test.Child("observations");
        Array? transitions = chain?.Numbers("transitions"), start = test.Numbers("start");
        bool normalise = chain?.Get<bool>("normalise") ?? false;
        ModelSpec? spec = Spec(test.Child("model"));
        Array? values = series?.Numbers("values");
        long[]? lengths = (series ?? options).Get<long[]>("lengths");
        double? missing = series?.Get<double?>("missing_code");
        bool allow = options.Get<bool>("allow_impossible");
        Chain Chain() => new(transitions!, new() { Normalise = normalise });
        Model Model() => new(spec!);
        Observations Series() => new(values!, lengths, missing);

        switch (test.Get<string>("call"))
        {
            case "step":
                long steps = test.Get<long>("steps");
                return (progress, token) => new
                {
                    Result = start is double[,] rows
                        ? Chain().Step(rows, steps, progress, token)
                        : (Array)Chain().Step((double[])start!, steps, progress, token),
                };
            case "converge":
                var converge = new ConvergeOptions
                {
                    Method = Enum.Parse<ConvergeMethod>(options.Get<string>("method") ?? "auto", true),
                    Tolerance = options.Get<double?>("tolerance"),
                };
                return (progress, token) => Chain().Converge(
                    start is null ? null : (StateWeights)start, converge, progress, token);
            case "absorption":
                return (progress, token) => Chain().Absorption(true, null, progress, token);
            case "hitting":
                State[] targets = [.. options.Get<int[]>("targets")!];
                State[] avoided = [.. options.Get<int[]>("avoided") ?? []];
                return (progress, token) => Chain().Hitting(targets, avoided, null, progress, token);
            case "score":
                return (progress, token) => Model().Score(Series(), progress, token);
            case "filter":
                return (progress, token) => Model().Filter(Series(), allow, progress, token);
            case "smooth":
                return (progress, token) => Model().Smooth(Series(), allow, progress, token);
            case "viterbi":
                return (progress, token) => Model().Viterbi(Series(), allow, progress, token);
            case "sample":
                (int count, ulong seed) = (options.Get<int>("rows"), options.Get<ulong>("seed"));
                return (progress, token) =>
                    Model().Sample(count, seed, lengths, progress: progress, cancellationToken: token);
            case "fit":
                int? states = options.Get<int?>("states");
                var fit = new FitOptions
                {
                    Family = options.Get<string>("family"),
                    MaxRounds = options.Get<long?>("max_rounds"),
                    Fixed = options.Get<string[]>("fixed"),
                };
                return (progress, token) => LibMarkov.Model.Fit(
                    Series(), states, fit with { Start = spec is null ? null : Model() }, null,
                    progress, token);
            case "engine":
                return (_, _) => new Engine(options.Get<string>("device"));
            case "load":
                return (_, _) => LibMarkov.Model.Load(test.Get<string>("path")!);
            case "from_json":
                return (_, _) => LibMarkov.Model.FromJson(test.Get<string>("json")!);
            case var name:
                throw new NotSupportedException($"There is no call {name}.");
        }
    }

    private static ModelSpec? Spec(Case? model) => model?.Child("parameters") is { } parameters
        ? new(model.Get<string>("family")!)
        {
            Parameters = parameters.Keys.ToDictionary(name => name, name => parameters.Numbers(name)!),
        }
        : null;

    private static void Compare(Case expected, object result, double tolerance)
    {
        foreach (string key in expected.Keys)
        {
            switch (Lookup(result, key))
            {
                case Model parameters:
                    Case wanted = expected.Child(key)!;
                    foreach (string name in wanted.Keys)
                    {
                        Near(wanted.Numbers(name)!, parameters.Get(name), tolerance);
                    }
                    break;
                case bool flag:
                    Equal(expected.Get<bool>(key), flag);
                    break;
                case ConvergeMethod method:
                    Equal(Enum.Parse<ConvergeMethod>(expected.Get<string>(key)!, true), method);
                    break;
                case var numbers:
                    Near(expected.Numbers(key)!, numbers, tolerance);
                    break;
            }
        }
    }

    /// <summary>Finds the property that has the key's name in .NET's style.</summary>
    private static object Lookup(object result, string key) => result switch
    {
        Model model => key == "parameters" ? model : Lookup(model.FitReport!, key),
        _ => result.GetType().GetProperties()
            .Single(property => JsonNamingPolicy.SnakeCaseLower.ConvertName(property.Name) == key)
            .GetValue(result)!,
    };
}
