namespace LibMarkov.Native;

/// <summary>Turns the states of a chain, given by number or by name, into numbers.</summary>
/// <param name="names">Null or empty if they have none.</param>
/// <param name="count">Asked for only if needed, since it may take a pass over the edges.</param>
internal sealed class StateSpace(IReadOnlyList<string>? names, Func<int> count)
{
    private readonly Lazy<int> _count = new(() => names is { Count: > 0 } ? names.Count : count());
    private readonly Lazy<Dictionary<string, int>> _numbers = new(() => Index(names ?? []));

    public IReadOnlyList<string>? Names => names;

    public int Count => _count.Value;

    /// <summary>The given names, or else those that were seen, in ordinal order.</summary>
    public static StateSpace Named(IReadOnlyList<string>? given, IEnumerable<string?> seen) =>
        new(given ?? [.. seen.OfType<string>().Distinct().Order(StringComparer.Ordinal)], () => 0);

    public int Number(State state, string argument)
    {
        int number = state.Name is null ? state.Number : _numbers.Value.GetValueOrDefault(state.Name, -1);
        if (number >= 0 && number < Count)
        {
            return number;
        }
        string problem = state.Name is null || names is { Count: > 0 }
            ? "which is no state"
            : "but the states have no names";
        throw new InvalidArgumentException($"{argument} has {state}, {problem}");
    }

    public int[]? Numbers(IEnumerable<State>? states, string argument) =>
        states?.Select(state => Number(state, argument)).ToArray();

    // The library refuses a repeated name, with a better message than a dictionary's.
    private static Dictionary<string, int> Index(IReadOnlyList<string> names)
    {
        var numbers = new Dictionary<string, int>(names.Count);
        for (int number = 0; number < names.Count; number++)
        {
            numbers.TryAdd(names[number], number);
        }
        return numbers;
    }
}
