using System.Globalization;

namespace LibMarkov;

/// <summary>A state of a chain. Its number and its name both convert by themselves.</summary>
public readonly record struct State
{
    internal int Number { get; private init; }

    internal string? Name { get; private init; }

    /// <summary>The state with a number.</summary>
    public static implicit operator State(int number) => new() { Number = number };

    /// <summary>The state with a name.</summary>
    public static implicit operator State(string name) =>
        new() { Name = name ?? throw new ArgumentNullException(nameof(name)) };

    /// <summary>The name in quotes, or the number.</summary>
    public override string ToString() =>
        Name is null ? Number.ToString(CultureInfo.InvariantCulture) : $"\"{Name}\"";
}
