using System.Globalization;
using LibMarkov.Native;

namespace LibMarkov;

/// <summary>The edges of a directed graph. Repeated ones add up.</summary>
/// <param name="Sources">The state that each edge leaves: numbers, or a string array of names.</param>
/// <param name="Targets">The state that each edge enters, in the same way.</param>
/// <param name="Weights">Each edge's weight. Null means that all are 1.</param>
public sealed record Edges(Array Sources, Array Targets, Array? Weights = null)
{
    /// <summary>Null means the number of names, or else one more than the highest state.</summary>
    public int? States { get; init; }

    /// <summary>Lists edges between named states.</summary>
    public static Edges Of(IEnumerable<(string From, string To)> edges) =>
        Split(edges.Select(edge => (edge.From, edge.To, 1.0)));

    /// <summary>Lists weighted edges between named states.</summary>
    public static Edges Of(IEnumerable<(string From, string To, double Weight)> edges) => Split(edges);

    /// <summary>Lists edges between numbered states.</summary>
    public static Edges Of(IEnumerable<(int From, int To)> edges) =>
        Split(edges.Select(edge => (edge.From, edge.To, 1.0)));

    /// <summary>Lists weighted edges between numbered states.</summary>
    public static Edges Of(IEnumerable<(int From, int To, double Weight)> edges) => Split(edges);

    internal StateSpace Space(IReadOnlyList<string>? names) =>
        (Sources, Targets) is (string[] from, string[] to)
            ? StateSpace.Named(names, from.Concat(to))
            : new(names, () => States > 0 ? States.Value : Math.Max(Highest(Sources), Highest(Targets)) + 1);

    internal static Array Numbers(Array ends, StateSpace states, string argument) => ends switch
    {
        null => throw new ArgumentNullException(argument),
        string[] names => Array.ConvertAll(names, name => states.Number(name, argument)),
        _ => ends,
    };

    // What is no state at all is left for the library to refuse.
    private static int Highest(Array ends) => (int)ends.Cast<object>()
        .Select(end => Convert.ToDouble(end, CultureInfo.InvariantCulture))
        .Where(end => end < Array.MaxLength).Append(0).Max();

    private static Edges Split<T>(IEnumerable<(T From, T To, double Weight)> edges)
    {
        var all = edges.ToArray();
        return new(
            Array.ConvertAll(all, edge => edge.From), Array.ConvertAll(all, edge => edge.To),
            Array.ConvertAll(all, edge => edge.Weight));
    }
}
