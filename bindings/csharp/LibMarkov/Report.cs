using LibMarkov.Native;

namespace LibMarkov;

/// <summary>How far a call has come.</summary>
/// <param name="Fraction">An estimate from 0 to 1 that never falls.</param>
/// <param name="Round">In a fit, the finished rounds of its last run; otherwise 0.</param>
/// <param name="LogLikelihood">In a fit, the best so far; NaN while there is none.</param>
public readonly record struct ProgressInfo(double Fraction, long Round, double LogLikelihood);

/// <summary>What ran. After a fit, the counts are those of its last pass over the data.</summary>
/// <param name="Backend">"cpu", "opencl" or "reference".</param>
/// <param name="Device">The name of the processor or device.</param>
/// <param name="InstructionSet">On the CPU "baseline", "avx2" or "avx512"; otherwise empty.</param>
/// <param name="Shape">"narrow", "medium" or "wide"; empty when no tuned kernel ran.</param>
/// <param name="Precision">Float64 also when float32 could not keep its bounds.</param>
/// <param name="Chunks">The time chunks that the sequences were cut into.</param>
/// <param name="Reruns">The times that a chunk ran again from a corrected boundary.</param>
/// <param name="WideRangeLanes">The chunks that ran in log space.</param>
/// <param name="WarmUp">The steps by which chunks began early.</param>
/// <param name="ImpossibleSequences">The sequences of probability zero.</param>
/// <param name="DeviceFailed">Whether the CPU took over from a device that "auto" chose.</param>
public sealed record Report(
    string Backend, string Device, string InstructionSet, string Shape, Precision Precision,
    long Chunks, long Reruns, long WideRangeLanes, long WarmUp, long ImpossibleSequences,
    bool DeviceFailed)
{
    internal static unsafe Report From(markov_report report) => new(
        NativeText.Read(report.backend), NativeText.Read(report.device),
        NativeText.Read(report.instruction_set), NativeText.Read(report.shape),
        (Precision)report.precision, report.chunks, report.reruns, report.wide_range_lanes,
        report.warm_up, report.impossible_sequences, report.device_failed != 0);
}
