#pragma once

#include "backend/backend.hpp"

#include <utility>

namespace markov {

/// The definition of a step, for a dense or a sparse matrix.
class ReferenceWalker final : public Walker {
public:
    ReferenceWalker(const Transitions &links, const Jumps &jumps, Progress &progress)
        : links_(links), jumps_(jumps), progress_(progress) {}

    void load(std::span<const double> vectors) override {
        now_.assign(vectors.begin(), vectors.end());
    }

    void advance(Index steps) override {
        for (Index step = 0; step < steps; ++step) {
            before_ = std::exchange(now_, std::vector<double>(now_.size()));
            for (Index first = 0; first < std::ssize(now_); first += links_.states())
                step_one(&before_[first], &now_[first]);
            progress_.poll();
        }
    }

    double last_change() override {
        double change = 0;
        for (Index state = 0; state < links_.states(); ++state)
            change += std::abs(now_[state] - before_[state]);
        return change;
    }

    void retreat() override { now_ = before_; }
    void store(std::span<double> vectors) override { std::ranges::copy(now_, vectors.begin()); }
    Trace trace() const override { return {}; }

private:
    void step_one(const double *now, double *next) const {
        for (Index from = 0; from < links_.states(); ++from) {
            const double weight = now[from] * (jumps_.empty() ? 1 : jumps_.follow[from]);
            links_.for_each_in_row(from,
                                   [&](Index to, double p, Index) { next[to] += weight * p; });
        }
        for (const Jump &jump : jumps_.kinds) {
            CompensatedSum weight;
            for (Index from = 0; from < links_.states(); ++from)
                weight.add(now[from] * jump.chances[from]);
            for (Index to = 0; to < links_.states(); ++to)
                next[to] += weight.value() * jump.landing[to];
        }
    }

    const Transitions &links_;
    const Jumps &jumps_;
    Progress &progress_;
    std::vector<double> now_;
    std::vector<double> before_;
};

} // namespace markov
