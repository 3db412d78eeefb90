#include "algorithm/chain/intervals.hpp"

#include "algorithm/chain/weights.hpp"
#include "base/tails.hpp"

namespace markov {
namespace {

/// The ends are the roots of a quadratic. The lower one comes from their product, since the usual
/// difference cancels; so it is exactly 0 at a weight of 0.
double wilson_end(double weight, double total, double z, IntervalEnd end) {
    if (end == IntervalEnd::upper ? weight == total : weight == 0)
        return end == IntervalEnd::upper ? 1 : 0;
    const double share = weight / total;
    const double reach = weight + z * (z / 2 + std::sqrt(weight * (1 - share) + z * z / 4));
    return end == IntervalEnd::upper ? std::clamp(reach / (total + z * z), share, 1.0)
                                     : share * (weight / reach);
}

} // namespace

std::vector<double> totals_by_row(const Transitions &links, std::span<const double> values) {
    std::vector<double> totals(links.states());
    for (Index from = 0; from < links.states(); ++from) {
        const Index first = links.first_entry(from);
        totals[from] = l1_norm(values.subspan(first, links.first_entry(from + 1) - first));
    }
    return totals;
}

std::vector<double> interval_ends(const Transitions &links, const Evidence &evidence,
                                  IntervalEnd end) {
    const double z = std::max(normal_depth(std::log((1 - evidence.confidence) / 2)), 0.0);
    const std::vector<double> totals = totals_by_row(links, evidence.weights);
    std::vector<double> ends(links.entries());
    for (Index from = 0; from < links.states(); ++from)
        for (Index entry = links.first_entry(from); entry < links.first_entry(from + 1); ++entry)
            ends[entry] = wilson_end(evidence.weights[entry], totals[from], z, end);
    return ends;
}

} // namespace markov
