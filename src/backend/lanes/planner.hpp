// Chooses how sequences are cut into time chunks.
#pragma once

#include "backend/lanes/float32.hpp"
#include "backend/lanes/sweep.hpp"

namespace markov {

struct Plan {
    /// Sequences are cut into even chunks of about `length` steps, and never more than `longest`.
    Index length = 0;
    Index longest = 0;
    /// 0 means that a sequence's chunks run one after another.
    Index warm_up = 0;
    /// Whether the warm-up is expected to leave no chunk in need of repair.
    bool should_stand = false;

    Index chunks_in(Index steps) const;
};

class Planner {
public:
    Planner(const Job &job, const Tuning &tuning, Precision precision, const Geometry &geometry);

    Plan first() const;
    /// The plan to try when too many of a plan's boundaries disagree.
    std::optional<Plan> after(const Plan &failed) const;

private:
    Plan with_warm_up(Index warm_up, bool should_stand = false) const;
    Plan serial() const { return {longest_, longest_, 0}; }

    const Job &job_;
    const Tuning &tuning_;
    Precision precision_;
    Geometry geometry_;
    Index longest_;
};

} // namespace markov
