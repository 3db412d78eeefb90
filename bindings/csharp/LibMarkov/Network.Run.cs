using LibMarkov.Native;
using static LibMarkov.Native.NativeMethods;

namespace LibMarkov;

/// <summary>How far a network's outputs are from their targets.</summary>
/// <param name="Loss">The mean loss of the rows that have a target.</param>
/// <param name="Report">What ran.</param>
public sealed record MeanLoss(double Loss, Report Report);

public sealed unsafe partial class Network
{
    private delegate markov_status Evaluation(
        markov_network network, markov_observations* inputs, markov_array* targets,
        markov_call_options* options, markov_array* rows, markov_report* report);

    /// <summary>
    /// Gives a row of outputs for each row of inputs: probabilities under "cross_entropy", and otherwise
    /// the last layer's values.
    /// </summary>
    /// <inheritdoc cref="Loss" path="/param[@name!='targets']"/>
    public double[,] Predict(
        Observations inputs, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        double[,] outputs = new double[inputs.Rows, Outputs];
        PredictInto(inputs, outputs, progress, cancellationToken);
        return outputs;
    }

    /// <summary>Predicts into the caller's memory.</summary>
    /// <inheritdoc cref="Loss" path="/param[@name!='targets']"/>
    public Report PredictInto(
        Observations inputs, OutputView outputs, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default) =>
        Evaluate(
            (network, given, _, options, rows, report) =>
                markov_network_predict(network, given, options, rows, report),
            inputs, default, outputs, progress, cancellationToken);

    /// <summary>Gives the mean loss of the rows that have a target.</summary>
    /// <param name="inputs">
    /// An array, a span, a batch of sequences or a Data, with no missing value. A recurrent layer begins
    /// each sequence from zeros.
    /// </param>
    /// <param name="targets">
    /// Rows by outputs, where a row of NaN is no target. Under "cross_entropy" they are probabilities, or
    /// else a vector of classes with -1 or NaN for none.
    /// </param>
    /// <param name="progress">Hears how far the call has come, on the calling thread.</param>
    /// <param name="cancellationToken">Stops the call.</param>
    public MeanLoss Loss(
        Observations inputs, ArrayView targets, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        double[] loss = new double[1];
        Report ran = Evaluate(
            (network, given, wanted, options, rows, report) =>
                markov_network_loss(network, given, wanted, options, (double*)rows->data, report),
            inputs, targets, loss, progress, cancellationToken);
        return new(loss[0], ran);
    }

    /// <summary>Gives the derivatives of the sum of the rows' losses, rows by inputs.</summary>
    /// <inheritdoc cref="Loss" path="/param"/>
    public double[,] InputGradient(
        Observations inputs, ArrayView targets, IProgress<ProgressInfo>? progress = null,
        CancellationToken cancellationToken = default)
    {
        double[,] gradient = new double[inputs.Rows, Inputs];
        InputGradientInto(inputs, targets, gradient, progress, cancellationToken);
        return gradient;
    }

    /// <summary>Writes those derivatives into the caller's memory.</summary>
    /// <inheritdoc cref="Loss" path="/param"/>
    public Report InputGradientInto(
        Observations inputs, ArrayView targets, OutputView gradient,
        IProgress<ProgressInfo>? progress = null, CancellationToken cancellationToken = default) =>
        Evaluate(markov_network_input_gradient, inputs, targets, gradient, progress, cancellationToken);

    private Report Evaluate(
        Evaluation evaluation, Observations inputs, ArrayView targets, OutputView rows,
        IProgress<ProgressInfo>? progress, CancellationToken cancellationToken)
    {
        using var call = new NativeCall(progress, cancellationToken);
        markov_call_options options = call.Options;
        var report = new markov_report();
        fixed (byte* from = inputs.Values, aim = targets, to = rows.View)
        {
            markov_observations given = inputs.At(from, call);
            markov_array output = rows.View.At(to), wanted = call.Apart(targets.At(aim), output);
            given.values = call.Apart(given.values, output);
            call.Check(evaluation(Handle, &given, &wanted, &options, &output, &report));
        }
        return Report.From(report);
    }
}
