// Rough guesses at which rows share a state.
#pragma once

#include "model/emission.hpp"

namespace markov {

/// Some rows of data as points, free of units and offsets.
struct Points {
    Index dimensions = 1;
    std::vector<double> values;

    Index count() const { return std::ssize(values) / dimensions; }
    std::span<const double> operator[](Index point) const {
        return std::span(values).subspan(point * dimensions, dimensions);
    }
};

/// Standardised columns, or a code for each of `symbols`. A missing value repeats the one before.
Points points_of(const Data &data, Index symbols, Random &random);
/// Likewise, of the emission's own coordinates if it has any.
Points points_of(const Data &data, const Emission &emission, Random &random);

/// What tells the groups apart.
enum class Criterion {
    /// Bands of one direction.
    level,
    /// k-means.
    clusters,
    /// Bands of the distance from the centre.
    spread,
    /// Clusters of local averages, at some scale of time.
    local_level,
    /// Bands of the local spread, at some scale of time.
    local_spread,
    /// Stretches of time, whatever they hold.
    stretches,
    /// Clusters of the points before or after.
    neighbours
};

/// Gives each of the points, which are in order of time, a label below `groups`.
std::vector<Index> label(Points points, Index groups, Criterion criterion, Random &random);

/// A draw from `least` to `most` whose logarithm is uniform.
double log_uniform(double least, double most, Random &random);

} // namespace markov
