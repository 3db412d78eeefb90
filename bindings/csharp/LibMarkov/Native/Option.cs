using System.Numerics;
using System.Runtime.CompilerServices;

namespace LibMarkov.Native;

internal static class Option
{
    /// <summary>The C library reads 0 as the default, so null becomes 0, and 0 itself is refused.</summary>
    public static T NonZero<T>(T? value, [CallerArgumentExpression(nameof(value))] string name = "")
        where T : struct, INumberBase<T> =>
        value is T given && T.IsZero(given)
            ? throw new InvalidArgumentException($"{name} is 0, but must be above 0, or null for the default")
            : value ?? T.Zero;

    /// <summary>Refuses a size before anything is allocated by it, as the library would afterwards.</summary>
    public static long AtLeast(
        long value, long least, [CallerArgumentExpression(nameof(value))] string name = "") =>
        value >= least
            ? value
            : throw new InvalidArgumentException($"{name} is {value}, but must be at least {least}");

    /// <summary>As <see cref="NonZero"/>, but 0 becomes the least positive normal number.</summary>
    public static double MayVanish(double? value) => value == 0 ? Math.ScaleB(1, -1022) : value ?? 0;
}
