using System.Text.Json;

namespace LibMarkov.Tests;

/// <summary>An object of the fixture file that remembers which keys were read.</summary>
internal sealed class Case(JsonElement element)
{
    private readonly HashSet<string> _read = [];
    private readonly Dictionary<string, Case> _children = [];

    public IEnumerable<string> Keys => element.EnumerateObject().Select(entry => entry.Name);

    public IEnumerable<string> UnreadKeys =>
        Keys.Except(_read).Concat(_children.Values.SelectMany(child => child.UnreadKeys));

    public Case? Child(string key) => _children.GetValueOrDefault(key)
        ?? (Find(key) is { } value ? _children[key] = new Case(value) : null);

    public T? Get<T>(string key) => Find(key) is { } value ? value.Deserialize<T>() : default;

    /// <summary>A number or nested lists, as an array of doubles of the same rank.</summary>
    public Array? Numbers(string key)
    {
        if (Find(key) is not { } value)
        {
            return null;
        }
        double[] flat = [.. Flatten(value)];
        var array = Array.CreateInstance(typeof(double), Shape(value).DefaultIfEmpty(1).ToArray());
        Buffer.BlockCopy(flat, 0, array, 0, Buffer.ByteLength(flat));
        return array;
    }

    public JsonElement? Find(string key)
    {
        _read.Add(key);
        return element.TryGetProperty(key, out JsonElement value) ? value : null;
    }

    private static IEnumerable<int> Shape(JsonElement value) => value.ValueKind == JsonValueKind.Array
        ? Shape(value.EnumerateArray().FirstOrDefault()).Prepend(value.GetArrayLength())
        : [];

    private static IEnumerable<double> Flatten(JsonElement value) => value.ValueKind switch
    {
        JsonValueKind.Array => value.EnumerateArray().SelectMany(Flatten),
        JsonValueKind.String when value.ValueEquals("nan") => [double.NaN],
        JsonValueKind.String when value.ValueEquals("-inf") => [double.NegativeInfinity],
        _ => [value.GetDouble()],
    };
}
