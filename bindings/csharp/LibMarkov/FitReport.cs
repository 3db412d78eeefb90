using LibMarkov.Native;

namespace LibMarkov;

/// <summary>How a fit went. Not converging is no error, so check it.</summary>
/// <param name="LogLikelihood">The log-likelihood of the returned model.</param>
/// <param name="Aic">Akaike's information criterion.</param>
/// <param name="Bic">The Bayesian criterion, over the rows that are not wholly missing.</param>
/// <param name="FreeParameters">The degrees of freedom that were fitted.</param>
/// <param name="Rounds">The rounds of the run that gave the model.</param>
/// <param name="Converged">Whether that run met the stopping rule.</param>
/// <param name="Starts">The starts that were tried.</param>
/// <param name="AgreeingStarts">The starts within 0.01 of the best, which is one of them.</param>
/// <param name="CollapsedStarts">The starts in which a state collapsed onto a few points.</param>
/// <param name="UnusedStates">The states that no observation belongs to.</param>
/// <param name="FlooredStates">The states with a variance at the floor.</param>
/// <param name="RidgedStates">The states whose singular covariance received a ridge.</param>
/// <param name="ResumedRounds">Those of the rounds that a checkpoint had already taken.</param>
/// <param name="Stopped">Whether a callback stopped it.</param>
/// <param name="Report">What ran.</param>
public sealed record FitReport(
    double LogLikelihood, double Aic, double Bic, long FreeParameters, long Rounds, bool Converged,
    long Starts, long AgreeingStarts, long CollapsedStarts, long UnusedStates, long FlooredStates,
    long RidgedStates, long ResumedRounds, bool Stopped, Report Report)
{
    internal static FitReport From(markov_fit_report fit, markov_report report) => new(
        fit.log_likelihood, fit.aic, fit.bic, fit.free_parameters, fit.rounds, fit.converged != 0,
        fit.starts, fit.agreeing_starts, fit.collapsed_starts, fit.unused_states,
        fit.floored_states, fit.ridged_states, fit.resumed_rounds, fit.stopped != 0, Report.From(report));
}
