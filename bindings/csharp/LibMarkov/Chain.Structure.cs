using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>What becomes of a state in the long run.</summary>
public enum StateKind
{
    /// <summary>The chain leaves it for good in the end.</summary>
    Transient = markov_state_kind.MARKOV_STATE_TRANSIENT,

    /// <summary>It is one of several states in a closed class.</summary>
    Recurrent = markov_state_kind.MARKOV_STATE_RECURRENT,

    /// <summary>It is a closed class by itself, and so recurrent too.</summary>
    Absorbing = markov_state_kind.MARKOV_STATE_ABSORBING,
}

/// <summary>The communicating classes of a chain.</summary>
/// <param name="Classes">The states of each class, the closed ones first.</param>
/// <param name="ClosedClasses">The classes that the chain cannot leave.</param>
/// <param name="TransientStates">The states in no closed class.</param>
/// <param name="AbsorbingStates">The states that are a closed class by themselves.</param>
/// <param name="Periodic">Whether a closed class has a period above 1.</param>
/// <param name="ClassOf">Each state's class.</param>
/// <param name="Kinds">Each state's kind.</param>
/// <param name="Periods">Each state's period; 0 if it cannot return to itself.</param>
public sealed record ChainStructure(
    int[][] Classes, int[][] ClosedClasses, int[] TransientStates, int[] AbsorbingStates, bool Periodic,
    int[] ClassOf, StateKind[] Kinds, int[] Periods)
{
    /// <summary>Whether every state can reach every other.</summary>
    public bool Irreducible => Classes.Length == 1;

    /// <summary>The states of the closed classes, class after class.</summary>
    public IEnumerable<int> RecurrentStates => ClosedClasses.SelectMany(states => states);
}

public sealed unsafe partial class Chain
{
    /// <summary>Finds the communicating classes, and each state's kind and period.</summary>
    public ChainStructure Classify(
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        int[] classOf = new int[States], periods = new int[States];
        var kinds = new StateKind[States];
        var counts = new markov_structure_report();
        call.Check(markov_classify(
            _handle, &options, call.PinArray(classOf), call.PinArray(kinds), call.PinArray(periods),
            &counts));
        int[][] classes = Members(classOf, counts.classes);
        int[] OfKind(StateKind kind, long count) =>
            [.. Enumerable.Range(0, States).Where(state => kinds[state] == kind).Take((int)count)];
        return new(
            classes, classes[..(int)counts.closed_classes],
            OfKind(StateKind.Transient, counts.transient_states),
            OfKind(StateKind.Absorbing, counts.absorbing_states), counts.periodic != 0, classOf, kinds,
            periods);
    }

    private int[][] ClosedClasses(CancellationToken cancellationToken)
    {
        using var call = new NativeCall(null, cancellationToken);
        markov_call_options options = call.Options;
        int[] classOf = new int[States];
        var counts = new markov_structure_report();
        call.Check(markov_classify(_handle, &options, call.PinArray(classOf), null, null, &counts));
        return Members(classOf, counts.closed_classes);
    }

    /// <summary>The states of each of the first <paramref name="count"/> classes.</summary>
    private static int[][] Members(int[] classOf, long count)
    {
        ILookup<int, int> members = Enumerable.Range(0, classOf.Length)
            .Where(state => classOf[state] < count).ToLookup(state => classOf[state]);
        return [.. Enumerable.Range(0, (int)count).Select(number => members[number].ToArray())];
    }
}
