// Vectors of weights over a chain's states.
#pragma once

#include "base/array.hpp"
#include "base/workers.hpp"

#include <span>
#include <vector>

namespace markov {

double l1_norm(std::span<const double> values, const Workers &workers = {});

/// Scales non-negative weights to sum to 1, unless all are zero. Returns what they summed to.
double normalise(std::span<double> weights, const Workers &workers = {});

/// Refuses a weight that is negative or not finite. They are those of `source` from `first` on.
void require_weights(std::span<const double> weights, const ArrayView &source, Index first = 0);

/// Checks the caller's weights, one for each state, and normalises them.
std::vector<double> read_distribution(const ArrayView &source, Index states);

/// normalise() for each row of `states` weights.
std::vector<double> normalise_rows(std::span<double> rows, Index states,
                                   const Workers &workers = {});

void scale(std::span<double> values, double factor, const Workers &workers = {});

} // namespace markov
