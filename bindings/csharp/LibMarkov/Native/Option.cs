using System.Numerics;
using System.Runtime.CompilerServices;

namespace LibMarkov.Native;

internal static class Option
{
    /// <summary>The C library reads 0 as the default, so null becomes 0, and 0 itself is refused.</summary>
    public static T NonZero<T>(T? value, [CallerArgumentExpression(nameof(value))] string name = "")
        where T : struct, INumberBase<T> =>
        value is T given && T.IsZero(given)
            ? throw new ArgumentOutOfRangeException(name, $"{name} is 0, but must be positive or null.")
            : value ?? T.Zero;

    /// <summary>Likewise, but 0 keeps its meaning by becoming the least positive normal number.</summary>
    public static double MayVanish(double? value) => value == 0 ? Math.ScaleB(1, -1022) : value ?? 0;
}
