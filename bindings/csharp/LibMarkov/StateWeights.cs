using LibMarkov.Native;

namespace LibMarkov;

/// <summary>
/// A start or a restart. These convert by themselves: one state's number or name, a dictionary from
/// numbers or names to weights, and an array with a weight for each state.
/// </summary>
public sealed class StateWeights
{
    private readonly Array? _vector;
    private readonly (State State, double Weight)[] _entries = [];

    /// <summary>Gives weights to some states, and 0 to the rest. Repeated states add up.</summary>
    public StateWeights(IEnumerable<(State State, double Weight)> entries) => _entries = [.. entries];

    private StateWeights(Array vector) =>
        _vector = vector ?? throw new ArgumentNullException(nameof(vector));

    /// <summary>A weight for each state. The array is not copied.</summary>
    public static implicit operator StateWeights(Array weights) => new(weights);

    /// <summary>A weight of 1 on one state.</summary>
    public static implicit operator StateWeights(State state) => new(entries: [(state, 1)]);

    /// <summary>A weight of 1 on one state.</summary>
    public static implicit operator StateWeights(int number) => (State)number;

    /// <summary>A weight of 1 on one state.</summary>
    public static implicit operator StateWeights(string name) => (State)name;

    /// <summary>Weights by name.</summary>
    public static implicit operator StateWeights(Dictionary<string, double> weights) =>
        new(weights.Select(entry => ((State)entry.Key, entry.Value)));

    /// <summary>Weights by number.</summary>
    public static implicit operator StateWeights(Dictionary<int, double> weights) =>
        new(weights.Select(entry => ((State)entry.Key, entry.Value)));

    internal Array ToVector(StateSpace states, string argument)
    {
        if (_vector is not null)
        {
            return _vector;
        }
        double[] vector = new double[states.Count];
        foreach ((State state, double weight) in _entries)
        {
            vector[states.Number(state, argument)] += weight;
        }
        return vector;
    }
}
