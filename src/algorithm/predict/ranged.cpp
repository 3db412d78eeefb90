#include "algorithm/predict/ranged.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// A weight below exp() of this is held as a logarithm, whatever it is divided by.
constexpr double least_exponent = -650;

} // namespace

std::vector<Ranged> to_ranged(std::vector<double> probabilities) {
    for (double &value : probabilities)
        value = value > 0 && value < least_plain ? std::log(value) : value;
    return probabilities;
}

double observe(std::span<const Ranged> prior, std::span<const double> logs,
               std::span<Ranged> posterior) {
    const Index states = std::ssize(prior);
    const auto deficit = [&](Index state) { return std::min(prior[state], 0.0); };
    const auto factor = [&](Index state) { return prior[state] < 0 ? 1 : prior[state]; };
    // The winning state's term comes off first, or a huge one would round the priors away.
    double best = -infinity;
    double pivot = 0;
    for (Index state = 0; state < states; ++state) {
        const bool wins = prior[state] != 0 && deficit(state) + logs[state] > best;
        pivot = wins ? logs[state] : pivot;
        best = wins ? deficit(state) + logs[state] : best;
    }
    if (best == -infinity)
        return best;
    const auto exponent = [&](Index state) {
        return prior[state] == 0 ? -infinity : deficit(state) + (logs[state] - pivot);
    };
    double peak = -infinity;
    for (Index state = 0; state < states; ++state)
        peak = std::max(peak, exponent(state));

    double total = 0;
    for (Index state = 0; state < states; ++state) {
        const double shifted = exponent(state) - peak;
        posterior[state] = shifted < least_exponent ? 0 : factor(state) * std::exp(shifted);
        total += posterior[state];
    }
    const double log_total = std::log(total);
    for (Index state = 0; state < states; ++state) {
        posterior[state] /= total;
        if (posterior[state] < least_plain && exponent(state) > -infinity)
            posterior[state] = std::log(factor(state)) + (exponent(state) - peak) - log_total;
    }
    return pivot + (peak + log_total);
}

RangedStep::RangedStep(const Transitions &transitions, Direction direction)
    : starts_(transitions.states() + 1) {
    const auto for_each_term = [&](const auto &visit) {
        for (Index from = 0; from < transitions.states(); ++from)
            transitions.for_each_in_row(from, [&](Index to, double probability, Index) {
                direction == Direction::forward ? visit(to, from, probability)
                                                : visit(from, to, probability);
            });
    };
    for_each_term([&](Index state, Index, double) { ++starts_[state + 1]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sources_.resize(starts_.back());
    factors_.resize(starts_.back());
    std::vector<Index> next = starts_;
    for_each_term([&](Index state, Index source, double probability) {
        sources_[next[state]] = static_cast<std::int32_t>(source);
        factors_[next[state]++] = probability;
    });
}

std::shared_ptr<const RangedStep> RangedStep::of(const Resident<Hmm> &model, Direction direction) {
    return model.copies.get<RangedStep>(nullptr, static_cast<int>(direction), [&] {
        return RangedStep(*model.value.transitions, direction);
    });
}

void RangedStep::apply(std::span<const Ranged> given, std::span<Ranged> result) const {
    for (Index state = 0; state < std::ssize(result); ++state) {
        const double sum = std::transform_reduce(
            factors_.begin() + starts_[state], factors_.begin() + starts_[state + 1],
            sources_.begin() + starts_[state], 0.0, std::plus(),
            [&](double factor, Index source) { return factor * std::max(given[source], 0.0); });
        result[state] = sum >= least_plain_sum ? sum : sum_in_logarithms(state, given);
    }
}

Ranged RangedStep::sum_in_logarithms(Index state, std::span<const Ranged> given) const {
    LogSum sum;
    for (Index term = starts_[state]; term < starts_[state + 1]; ++term)
        if (const Ranged source = given[sources_[term]]; source != 0)
            sum.add(logarithm(source) + std::log(factors_[term]));
    return from_logarithm(sum.value());
}

} // namespace markov
