// How Density::scalar_columns lays out a state. Per-instruction-set files include this, so it holds
// no inline code; kernels/densities/scalar_columns.cl mirrors it.
#pragma once

namespace markov {

/// A state's parameters are `column_fields` numbers for each column, its kind and then the fields
/// listed here, and after all columns the tables of the categorical ones. Its statistics are those
/// of each column in turn: weighted sums, over the observed values x, of the terms listed here.
enum class ColumnKind {
    /// Fields: where in the state's block the symbols' log-probabilities begin, and their count.
    /// Terms: whether x is each symbol.
    categorical,
    /// Fields: the log-probabilities of 0 and 1. Terms: 1 - x, x.
    bernoulli,
    /// Fields: rate, log rate. Terms: 1, x.
    poisson,
    /// Likewise.
    exponential,
    /// Fields: the dispersion r, p = r / (r + mean) and 1 - p, each followed by its logarithm;
    /// log-normaliser. Terms: 1, x, and the two of polygamma_terms(r, x).
    negative_binomial,
    /// Fields: mean, 1 / sqrt(2 variance), log-normaliser. Terms: 1, x - mean and its square.
    gaussian,
    /// Likewise, of log x.
    log_normal,
    /// Fields: mean, log mean, 1 / mean, shape, log-normaliser, log-probability of 0. Terms, with
    /// y = x / mean: 1, y and y - 1 - log y where x is positive; whether it is 0.
    gamma,
    /// Fields: location, 1 / (scale sqrt(v)), (v + 1) / 2, log-normaliser. Terms, with z the
    /// deviation times the second field, g = 1 / (1 + z^2) and b = 1 - g: 1, -log g, g, b, b^2,
    /// b^3, g z, g z b.
    student_t,
    /// Fields: cosine and sine of half the mean, 2 concentration, log-normaliser. Terms: 1,
    /// sin(x - mean), 1 - cos(x - mean).
    von_mises,
};

inline constexpr int column_fields = 8;
/// By kind. A categorical column has one for each symbol.
inline constexpr int column_statistics[] = {0, 2, 2, 2, 4, 3, 3, 4, 8, 3};

/// The gamma function's arguments move up by this much, where Stirling's series is exact to 1e-15
/// with the Bernoulli numbers B2 to B12.
inline constexpr int stirling_shift = 10;
inline constexpr int stirling_terms = 6;
inline constexpr double bernoulli_numbers[stirling_terms] = {1.0 / 6,   -1.0 / 30, 1.0 / 42,
                                                             -1.0 / 30, 5.0 / 66,  -691.0 / 2730};

} // namespace markov
