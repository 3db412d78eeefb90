#include "algorithm/chain/multilevel.hpp"

#include "algorithm/chain/eliminate.hpp"
#include "algorithm/chain/weights.hpp"

#include <numeric>

namespace markov {
namespace {

/// The multiply-adds that a cycle may spend on elimination: so many, and more for each entry.
constexpr double coarsest_work = 1e5;
constexpr double coarsest_work_per_entry = 20;

/// A whole step removes what the chain forgets at once, and a half step what goes round in cycles.
template <class Step>
void smooth(std::vector<double> &weights, const Step &step) {
    weights = step(weights);
    const std::vector<double> next = step(weights);
    std::ranges::transform(weights, next, weights.begin(), std::plus());
    normalise_above_zero(weights);
}

std::vector<double> step_through(const Moves &moves, std::span<const double> weights) {
    std::vector<double> next(weights.size());
    for (Index from = 0; from < moves.states(); ++from)
        moves.for_each_in_row(from, [&, weight = weights[from]](Index to, double rate, Index) {
            next[to] += weight * rate;
        });
    return next;
}

} // namespace

void normalise_above_zero(std::span<double> weights) {
    normalise(weights);
    for (double &weight : weights)
        weight = std::max(weight, least_weight);
}

Multilevel::Multilevel(Context context, const Resident<Transitions> &chain)
    : context_(std::move(context)), chain_(chain) {
    context_.precision = Precision::float64;
}

void Multilevel::cycle(std::vector<double> &weights, bool aggregates) {
    const auto on_back_end = [this](const std::vector<double> &from) { return step(from); };
    smooth(weights, on_back_end);
    if (aggregates)
        correct(chain_.value, weights, 0, 1);
    smooth(weights, on_back_end);
}

void Multilevel::regroup() {
    while (levels_.size() > 1)
        levels_.pop_back();
}

std::vector<double> Multilevel::step(std::vector<double> weights) {
    trace_ = context_.backend.multiply(context_, chain_.value, chain_.copies, weights, 1);
    ++products_;
    context_.progress.poll();
    return weights;
}

template <class Matrix>
void Multilevel::correct(const Matrix &matrix, std::vector<double> &weights, Index depth,
                         Index visits) {
    if (depth == std::ssize(levels_))
        levels_.push_back({Aggregation(matrix, context_.progress)});
    Aggregation &aggregation = levels_[depth].aggregation;
    if (aggregation.groups() == 1)
        return;
    const std::vector<double> outflows = aggregation.gather(matrix, weights, context_.progress);
    std::vector<double> factors = outflows;
    normalise_above_zero(factors);
    improve_coarse(factors, depth, visits);
    std::ranges::transform(factors, outflows, factors.begin(), std::divides());
    for (Index state = 0; state < matrix.states(); ++state)
        weights[state] *= factors[aggregation.group_of(state)];
    normalise_above_zero(weights);
}

void Multilevel::improve_coarse(std::vector<double> &weights, Index depth, Index visits) {
    Level &level = levels_[depth];
    const Moves &coarse = level.aggregation.coarse();
    const Index entry_share = chain_.value.entries() / visits;
    if (level.may_be_eliminated) {
        std::vector<Index> states(coarse.states());
        std::iota(states.begin(), states.end(), 0);
        const Allowance allowance{coarsest_work +
                                  coarsest_work_per_entry * static_cast<double>(entry_share)};
        if (auto exact =
                eliminate_for_stationary(context_, coarse.as_matrix().value, states, allowance)) {
            weights = std::move(*exact);
            return normalise_above_zero(weights);
        }
        level.may_be_eliminated = false;
    }
    // Two rounds keep the rate from falling with the depth, where they cost no more than the top.
    const Index rounds = 2 * coarse.entries() <= entry_share ? 2 : 1;
    const auto on_host = [&](std::span<const double> from) { return step_through(coarse, from); };
    for (Index round = 0; round < rounds; ++round) {
        smooth(weights, on_host);
        correct(coarse, weights, depth + 1, visits * rounds);
        smooth(weights, on_host);
    }
}

} // namespace markov
