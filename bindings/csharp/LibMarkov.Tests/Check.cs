using System.Collections;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace LibMarkov.Tests;

/// <summary>Unlike <see cref="Progress{T}"/>, runs its action inside the call.</summary>
internal sealed class Listener(Action<ProgressInfo> action) : IProgress<ProgressInfo>
{
    public void Report(ProgressInfo value) => action(value);
}

internal static class Check
{
    public static void True(
        bool condition, [CallerArgumentExpression(nameof(condition))] string message = "")
    {
        if (!condition)
        {
            throw new InvalidOperationException($"Check failed: {message}");
        }
    }

    public static Reply StopIf(bool condition) => condition ? Reply.Stop : Reply.Continue;

    public static void Equal<T>(T expected, T actual) =>
        True(Equals(expected, actual), $"expected {expected}, got {actual}");

    /// <summary>Compares numbers, or collections of them, flattened.</summary>
    public static void Near(object expected, object actual, double tolerance = 1e-12)
    {
        double[] wanted = [.. Flatten(expected)], found = [.. Flatten(actual)];
        True(
            wanted.Length == found.Length && wanted.Zip(found).All(pair =>
                pair.First.Equals(pair.Second) || Math.Abs(pair.First - pair.Second) <= tolerance),
            $"expected [{string.Join(", ", wanted)}], got [{string.Join(", ", found)}]");
    }

    public static T Throws<T>(Action action, string fragment = "") where T : Exception =>
        (T)Throws(typeof(T), action, [fragment]);

    public static Exception Throws(Type type, Action action, IEnumerable<string> fragments)
    {
        try
        {
            action();
        }
        catch (Exception error) when (error.GetType() == type)
        {
            True(fragments.All(error.Message.Contains), $"unexpected message: {error.Message}");
            return error;
        }
        throw new InvalidOperationException($"Check failed: no {type.Name}");
    }

    private static IEnumerable<double> Flatten(object value) => value is IEnumerable items
        ? items.Cast<object>().SelectMany(Flatten)
        : [Convert.ToDouble(value, CultureInfo.InvariantCulture)];
}
