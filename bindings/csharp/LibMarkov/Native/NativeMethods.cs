using System.Runtime.InteropServices;

namespace LibMarkov.Native;

internal static partial class NativeMethods
{
    // $MARKOV_LIBRARY names a build to use. Without it, the runtime finds the package's own copy.
    static NativeMethods() => NativeLibrary.SetDllImportResolver(
        typeof(NativeMethods).Assembly,
        (_, _, _) => Environment.GetEnvironmentVariable("MARKOV_LIBRARY") is { Length: > 0 } path
            ? NativeLibrary.Load(path)
            : 0);
}
