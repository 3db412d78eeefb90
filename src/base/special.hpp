// Special functions, in forms that keep their accuracy for large arguments.
#pragma once

#include <span>

namespace markov {

/// log(sum(exp(values))); -inf if every value is.
double log_sum_exp(std::span<const double> values);

/// count log(count / rate) - (count - rate): how far the Poisson log-density at `count` lies below
/// the best that any rate gives. The direct form cancels when count and rate are large.
double poisson_deviance(double count, double rate);

/// That best: the Poisson log-density at `count` when the rate equals it. It need not be whole.
double poisson_peak(double count);

} // namespace markov
