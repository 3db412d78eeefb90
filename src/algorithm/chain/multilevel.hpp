// One cycle of multilevel aggregation and disaggregation. It never subtracts, so it moves small
// weights as accurately as large ones, and the stationary distribution is its fixed point.
#pragma once

#include "algorithm/chain/aggregation.hpp"
#include "backend/backend.hpp"

#include <deque>

namespace markov {

/// Weights are raised to this, since one that reached zero could not be scaled back up.
inline constexpr double least_weight = 1e-280;

/// Scales weights to sum to 1, with none below least_weight.
void normalise_above_zero(std::span<double> weights);

class Multilevel {
public:
    /// The back end's products in a cycle.
    static constexpr Index cycle_products = 4;

    /// `chain` is irreducible, and no state stays with a probability near 1.
    Multilevel(Context context, const Resident<Transitions> &chain);

    /// Smooths, corrects the weights of groups if `aggregates`, and smooths again.
    void cycle(std::vector<double> &weights, bool aggregates);
    /// Has the next cycle choose the groups of groups anew, as they depend on the weights.
    void regroup();

    std::vector<double> step(std::vector<double> weights);
    Index products() const { return products_; }
    const Trace &trace() const { return trace_; }

private:
    struct Level {
        Aggregation aggregation;
        bool may_be_eliminated = true;
    };

    /// `visits` is how often a cycle comes to this depth.
    template <class Matrix>
    void correct(const Matrix &matrix, std::vector<double> &weights, Index depth, Index visits);
    /// Brings `weights` nearer to the stationary distribution of a level's coarse chain.
    void improve_coarse(std::vector<double> &weights, Index depth, Index visits);

    Context context_;
    const Resident<Transitions> &chain_;
    std::deque<Level> levels_;
    Index products_ = 0;
    Trace trace_;
};

} // namespace markov
