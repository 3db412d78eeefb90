// Distribution functions. The smaller tail keeps its relative accuracy until it underflows.
#pragma once

#include <span>

namespace markov {

/// The probability of a value or less, and of more.
struct Tails {
    double lower;
    double upper;
};

Tails normal_tails(double z);

/// The z beyond which the standard normal has this log-probability, which is about log(1/2) or
/// less.
double normal_depth(double log_tail);

/// The regularised incomplete gamma functions: a gamma distribution of scale 1, at `value`.
Tails gamma_tails(double shape, double value);

/// The regularised incomplete beta function. `rest` is 1 - x, which the caller can find more
/// exactly.
Tails beta_tails(double a, double b, double x, double rest);

/// `value` need not be a count.
Tails poisson_tails(double rate, double value);

/// Passed less often than 1e-21, which is beyond the reach of 52-bit uniform draws.
double largest_poisson_draw(double rate);

/// Of the symbols 0, 1 and so on.
Tails symbol_tails(std::span<const double> probabilities, double value);
double mean_symbol(std::span<const double> probabilities);

} // namespace markov
