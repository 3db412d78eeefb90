using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using LibMarkov.Native;

namespace LibMarkov;

/// <summary>Works on a batch in place, on the calling thread. The filter rethrows what it throws.</summary>
public delegate void ParticleCallback(ParticleBatch batch);

/// <summary>Some of the particles at one step. The spans hold a row for each particle.</summary>
public readonly ref struct ParticleBatch
{
    internal unsafe ParticleBatch(markov_particle_batch* batch, ParticleModel model, bool weighs)
    {
        (Step, First, Count) = (batch->step, batch->first, checked((int)batch->count));
        Particles = new(batch->particles, checked(Count * model.Dimensions));
        Observation = new(batch->observation, (int)batch->columns);
        Normals = new(batch->normals, weighs ? 0 : checked(Count * model.Normals));
        Uniforms = new(batch->uniforms, weighs ? 0 : checked(Count * model.Uniforms));
        LogDensities = new(batch->log_densities, weighs ? Count : 0);
    }

    /// <summary>The row of the observations.</summary>
    public long Step { get; }

    /// <summary>The first particle's number among those of all ranks.</summary>
    public long First { get; }

    /// <summary>The particles in the batch.</summary>
    public int Count { get; }

    /// <summary>Initialising fills it, propagating changes it, and weighing only reads it.</summary>
    public Span<double> Particles { get; }

    /// <summary>Standard normal draws, set by the seed, step and particle. Empty when weighing.</summary>
    public ReadOnlySpan<double> Normals { get; }

    /// <summary>Likewise, between 0 and 1.</summary>
    public ReadOnlySpan<double> Uniforms { get; }

    /// <summary>The step's row, with NaN where a value is missing.</summary>
    public ReadOnlySpan<double> Observation { get; }

    /// <summary>Weighing fills in each particle's log-density of the observation.</summary>
    public Span<double> LogDensities { get; }
}

/// <summary>A model of three callbacks.</summary>
/// <param name="initialise">Draws the particles of step 0.</param>
/// <param name="propagate">Moves them on to each later step.</param>
/// <param name="weigh">Gives their log-densities. It is skipped for a row that is wholly missing.</param>
public sealed unsafe class ParticleModel(
    ParticleCallback initialise, ParticleCallback propagate, ParticleCallback weigh) : StateSpaceModel
{
    private readonly int? _normals;

    /// <summary>The numbers in a particle. The default is 1.</summary>
    public int Dimensions { get; init; } = 1;

    /// <summary>The normal draws that a particle takes in a step. The default is its dimensions.</summary>
    public int Normals
    {
        get => _normals ?? Dimensions;
        init => _normals = value;
    }

    /// <summary>The uniform draws that a particle takes in a step.</summary>
    public int Uniforms { get; init; }

    internal override markov_particle_model ToNative(NativeCall call)
    {
        ArgumentNullException.ThrowIfNull(initialise);
        ArgumentNullException.ThrowIfNull(propagate);
        ArgumentNullException.ThrowIfNull(weigh);
        Option.AtLeast(Dimensions, 1);
        return new()
        {
            dimensions = Dimensions,
            normals = Normals,
            uniforms = Uniforms,
            initialise = &OnInitialise,
            propagate = &OnPropagate,
            weigh = &OnWeigh,
            user_data = call.Keep(new Run(this, call, [initialise, propagate, weigh])),
        };
    }

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    private static int OnInitialise(void* run, markov_particle_batch* batch) =>
        Answer(run, batch, Role.Initialise);

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    private static int OnPropagate(void* run, markov_particle_batch* batch) =>
        Answer(run, batch, Role.Propagate);

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    private static int OnWeigh(void* run, markov_particle_batch* batch) => Answer(run, batch, Role.Weigh);

    private static int Answer(void* userData, markov_particle_batch* batch, Role role)
    {
        var run = (Run)GCHandle.FromIntPtr((nint)userData).Target!;
        try
        {
            run.Callbacks[(int)role](new(batch, run.Model, role == Role.Weigh));
            return 0;
        }
        catch (Exception error)
        {
            run.Call.Defer(error);
            return 1;
        }
    }

    private enum Role { Initialise, Propagate, Weigh }

    private sealed record Run(ParticleModel Model, NativeCall Call, ParticleCallback[] Callbacks);
}
