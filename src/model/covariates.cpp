#include "model/covariates.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

/// Keeps the difference of any two finite.
constexpr double largest_covariate = 1e300;

} // namespace

template <class Visit>
void Covariates::for_each_governing(const Visit &visit) const {
    for (Index sequence = 0; sequence + 1 < std::ssize(starts_); ++sequence)
        for (Index at = starts_[sequence] + 1; at < starts_[sequence + 1]; ++at)
            visit(sequence, at);
}

Covariates::Covariates(const ArrayView &values, std::vector<Index> starts)
    : starts_(std::move(starts)) {
    const Index rows = starts_.back();
    if (values.rank() < 1 || values.rank() > 2 || values.rows() != rows || values.columns() == 0 ||
        values.columns() > most_covariates)
        reject("covariates has shape ", shape_text(values.shape()), ", but must have ", rows,
               " rows, one for each step, and from 1 to ", most_covariates, " columns");
    summaries_.resize(values.columns());
    values_.resize((rows + 1) * columns());
    bool is_usable = true;
    for_each_governing([&](Index, Index at) {
        values.read_row(at, &values_[at * columns()]);
        for (const double value : std::span(row(at), columns())) {
            is_usable &= std::abs(value) <= largest_covariate;
            is_integral_ &= value == std::rint(value);
        }
    });
    if (!is_usable)
        require_none([](Index, double value) { return !(std::abs(value) <= largest_covariate); },
                     "must be a number no larger than 1e300: only the first row of a sequence may "
                     "lack its covariates");
    for (Index column = 0; column < columns(); ++column)
        summaries_[column] = summarise(column);
    apply_summaries();
}

void Covariates::apply_summaries() {
    standards_.clear();
    for (Index column = 0; column < columns(); ++column) {
        const Summary &summary = summaries_[column];
        standards_.insert(standards_.end(), {summary.mean, summary.scale});
        for (const Index start : starts_)
            values_[start * columns() + column] =
                is_integral_ ? std::clamp(std::rint(summary.mean), summary.least, summary.most)
                             : summary.mean;
    }
}

Covariates Covariates::with_summaries(std::vector<Summary> summaries) const {
    Covariates result = *this;
    result.summaries_ = std::move(summaries);
    result.apply_summaries();
    return result;
}

// Sums over the range, and about its end, neither overflow nor cancel.
Covariates::Summary Covariates::summarise(Index column) const {
    Summary summary{infinity, -infinity};
    double count = 0;
    for_each_governing([&](Index, Index at) {
        summary.least = std::min(summary.least, row(at)[column]);
        summary.most = std::max(summary.most, row(at)[column]);
        ++count;
    });
    if (count == 0)
        return {};
    summary.mean = summary.least;
    const double range = summary.most - summary.least;
    if (range < 1 / largest_covariate)
        return summary;
    const auto mean_of = [&](const auto &term) {
        double sum = 0;
        for_each_governing(
            [&](Index, Index at) { sum += term((row(at)[column] - summary.least) / range); });
        return sum / count;
    };
    const double middle = mean_of([](double share) { return share; });
    const double variance =
        mean_of([middle](double share) { return (share - middle) * (share - middle); });
    summary.mean += middle * range;
    summary.scale = 1 / (range * std::sqrt(variance));
    return summary;
}

void Covariates::require_none(const std::function<bool(Index, double)> &is_bad,
                              std::string_view rule) const {
    for_each_governing([&](Index sequence, Index at) {
        for (Index column = 0; column < columns(); ++column)
            if (is_bad(column, row(at)[column]))
                reject("covariates[", at, "][", column, "] (sequence ", sequence, ", step ",
                       at - starts_[sequence], ") is ", row(at)[column], ", but ", rule);
    });
}

} // namespace markov
