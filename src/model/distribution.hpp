// Checking rows of probabilities, and making them exact.
#pragma once

#include "base/array.hpp"

namespace markov {

struct RowSummary {
    /// Within two units of rounding. It is not finite if any entry is not.
    double total = 0;
    double least = infinity;
};

/// How far from 1 a sum may be. A float32 row was probably normalised in float32 as well.
double rounding_allowance(const ArrayView &source, Index entries);

RowSummary summarise_row(const ArrayView &matrix, Index row);

/// Checks the distribution in a row of `source`, whose rows have so many `entries`, and returns
/// what to divide it by. That is exactly 1 for a row that is already exact, so that saved rows
/// reload bit for bit.
double distribution_divisor(const RowSummary &summary, const ArrayView &source, Index row,
                            Index entries, bool normalise);

/// The same two for a row of a sparse matrix, whose entries are part of the vector `values`. The
/// first refuses a bad entry.
RowSummary summarise_entries(const ArrayView &values, Index first, Index end);
double sparse_divisor(const RowSummary &summary, const ArrayView &values, Index row, Index entries,
                      bool normalise);

/// Also turns -0 into 0.
void divide_row(std::span<double> row, double divisor);

} // namespace markov
