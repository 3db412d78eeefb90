using System.Diagnostics;
using System.Runtime.InteropServices;

namespace LibMarkov.Native;

/// <summary>libmarkov_mpi, which is loaded only when it is asked for.</summary>
internal static unsafe class MpiLibrary
{
    private const string Name = "libmarkov_mpi.so.0";

    private static readonly Lazy<nint> Library = new(
        () => Load(Environment.GetEnvironmentVariable("MARKOV_MPI_LIBRARY")),
        LazyThreadSafetyMode.PublicationOnly);

    /// <summary>The executor of a Fortran handle's communicator, or else of the world.</summary>
    public static markov_executor Connect(long? communicator)
    {
        var handle = new markov_executor();
        nint made;
        MarkovException.ThrowIfFailed(communicator is long given
            ? ((delegate* unmanaged[Cdecl]<long, nint*, markov_status>)
                Export("markov_mpi_executor_from_fortran"))(given, &made)
            : ((delegate* unmanaged[Cdecl]<nint*, markov_status>)
                Export("markov_mpi_executor_world"))(&made));
        Marshal.InitHandle(handle, made);
        return handle;
    }

    /// <summary>Loads the named file, else the one beside libmarkov, else the system's.</summary>
    public static nint Load(string? named)
    {
        string core = CorePath(), beside = Path.Combine(Path.GetDirectoryName(core)!, Name);
        string path = named is { Length: > 0 } ? named : File.Exists(beside) ? beside : Name;
        nint library;
        try
        {
            library = NativeLibrary.Load(path);
        }
        catch (Exception error) when (error is DllNotFoundException or BadImageFormatException)
        {
            throw new UnsupportedException(
                "cannot load libmarkov_mpi. Build libmarkov where MPI is installed, then install it " +
                $"or set MARKOV_MPI_LIBRARY to its libmarkov_mpi.so. {error.Message}");
        }
        // A second core would have its own errors, and perhaps another layout of the executor.
        return NativeLibrary.TryGetExport(library, "markov_version", out nint version)
            && version == NativeLibrary.GetExport(NativeLibrary.Load(core), "markov_version")
            ? library
            : throw new UnsupportedException(
                $"{path} does not use the libmarkov that is loaded: set MARKOV_LIBRARY and " +
                "MARKOV_MPI_LIBRARY to those of one build");
    }

    private static nint Export(string name) =>
        NativeLibrary.TryGetExport(Library.Value, name, out nint address)
            ? address
            : throw new UnsupportedException($"the library loaded as libmarkov_mpi has no {name}");

    private static string CorePath()
    {
        _ = Engine.Version; // This loads it.
        if (Environment.GetEnvironmentVariable("MARKOV_LIBRARY") is { Length: > 0 } named)
        {
            return Path.GetFullPath(named);
        }
        using var process = Process.GetCurrentProcess();
        return process.Modules.Cast<ProcessModule>()
            .First(module => module.ModuleName.StartsWith("libmarkov.so", StringComparison.Ordinal))
            .FileName;
    }
}
