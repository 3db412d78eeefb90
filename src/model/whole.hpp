#pragma once

#include "model/data.hpp"

namespace markov {

/// Of a larger set of sequences, which several processes hold between them.
struct Whole {
    double least = infinity;
    double most = -infinity;
    std::vector<double> means;
    std::vector<double> variances;
    /// May be empty, where the family has no use for them.
    std::vector<Data::ColumnRange> column_ranges;
    std::vector<Covariates::Summary> covariates;
};

/// Gives `data`, which nothing else uses yet, the ranges and moments of the whole.
inline void adopt(const Data &data, const Whole &whole) {
    const_cast<Data::Range &>(data.range()) = {whole.least, whole.most, data.range().has_missing};
    const_cast<Data::Moments &>(data.moments()) = {whole.means, whole.variances,
                                                   data.moments().observed_rows};
    if (!whole.column_ranges.empty())
        const_cast<std::vector<Data::ColumnRange> &>(data.column_ranges()) = whole.column_ranges;
    auto &standards = const_cast<std::vector<double> &>(data.covariates().standards());
    for (std::size_t column = 0; column < whole.covariates.size(); ++column) {
        const Covariates::Summary &summary = whole.covariates[column];
        const_cast<Covariates::Summary &>(data.covariates().summaries()[column]) = summary;
        standards[2 * column] = summary.mean;
        standards[2 * column + 1] = summary.scale;
    }
}

} // namespace markov
