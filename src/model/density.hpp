// The densities that the kernels evaluate, and how a family lays out its parameters for them.
// Per-instruction-set files include this, so it holds no inline code.
#pragma once

namespace markov {

/// Each has a Highway header in backend/cpu/densities/ and a snippet in kernels/densities/. Every
/// state has a block of parameters, and a block of statistics that kernels add to; D is the number
/// of columns, and triangles are lower ones, row by row. A kernel leaves out the part of the
/// log-density that all states share.
enum class Density {
    /// No parameters and no statistics: column j holds the likelihood of state j.
    likelihood,
    /// Likewise, as logarithms.
    log_likelihood,
    /// Parameters: each symbol's log-probability. Statistics: each symbol's weight.
    categorical,
    /// Parameters, for each column: rate, log rate. Statistics, for each column: weight, sum.
    poisson,
    /// Parameters, for each column: mean, 1 / sqrt(2 variance), log-normaliser, pivot.
    /// Statistics, for each column: weight, sum and sum of squares about the pivot.
    diagonal_gaussian,
    /// Parameters: log-normaliser, D means, D pivots, the triangle W with 2 W'W the precision.
    /// Statistics: weight, D sums and the triangle of products about the pivots.
    ///
    /// If values are missing, the blocks of all states repeat for each of Data::patterns(), and W
    /// is that of the observed columns, with zeros elsewhere. A block then goes on:
    /// - 1 if any column is observed, else 0;
    /// - the D x D regression of missing deviations from the means on observed ones;
    /// - the triangle of the missing columns' conditional covariance.
    full_gaussian,
    /// Independent columns, each of its own kind: see model/scalar/layout.hpp.
    scalar_columns,
    /// Parameters: the count M of components, the stride of their blocks, M log-weights, and then
    /// the components as the M states of a diagonal_gaussian or full_gaussian, patterns included.
    /// Statistics: those of such states, and then each one's weight in rows not wholly missing.
    diagonal_mixture,
    full_mixture,
    /// Parameters, for each column: probability, its logarithm. Statistics, for each column: the
    /// sum of the counts, with missing ones at their expected values.
    multinomial,
    /// Column 0 is the response, and a line is an intercept and D - 1 coefficients. Rows that lack
    /// a value count for nothing.
    /// Parameters: log-normaliser, 1 / sqrt(2 variance), the line, a pivot line, D pivots.
    /// Statistics: as full_gaussian's, with the pivot line's residual in place of column 0.
    regression,
};

} // namespace markov
