using System.Runtime.InteropServices;

namespace LibMarkov.Native;

/// <summary>Copies strings that the C library owns.</summary>
internal static unsafe class NativeText
{
    public static string Read(byte* text) => Marshal.PtrToStringUTF8((nint)text) ?? "";

    public static IReadOnlyList<string> Read(byte** texts, long count) =>
        [.. Enumerable.Range(0, (int)count).Select(index => Read(texts[index]))];
}
