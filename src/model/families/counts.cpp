#include "model/families/counts.hpp"

#include <algorithm>
#include <numeric>

namespace markov {

Index update_distributions(const std::function<std::span<const double>(Index)> &counts_of,
                           const UpdateRules &rules, Parameter &distributions) {
    const Index entries = distributions.shape[1];
    const Prior prior = rules.priors[distributions.name];
    const bool is_fixed = rules.fixed.contains(distributions.name);
    std::vector<double> counts(entries);
    Index unused_states = 0;
    for (Index state = 0; state < distributions.shape[0]; ++state) {
        const auto real = counts_of(state);
        if (std::reduce(real.begin(), real.end()) < least_usable_weight)
            ++unused_states;
        for (Index entry = 0; entry < entries; ++entry)
            counts[entry] = real[entry] + prior[state * entries + entry];
        if (std::reduce(counts.begin(), counts.end()) >= least_usable_weight && !is_fixed)
            std::ranges::copy(counts, &distributions.values[state * entries]);
    }
    distributions = read_distributions(distributions.view(), distributions.shape, true);
    return unused_states;
}

std::vector<PriorForm> OutcomeEmission::prior_forms() const {
    return {{"probabilities", parameters()[0].shape}};
}

double OutcomeEmission::log_prior(const Priors &priors) const {
    return priors["probabilities"].weighted_logs(parameters()[0].values);
}

void check_counts(const Data &data) {
    if (data.range().least < 0 || data.range().most > largest_count || !data.is_integral())
        data.reject_first(
            [](double value) {
                return value < 0 || value > largest_count || value > std::floor(value);
            },
            "a count must be a whole number from 0 to 2^53");
}

} // namespace markov
