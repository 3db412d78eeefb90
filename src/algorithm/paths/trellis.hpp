// The graph of a model's paths, as the host walks it from the last row back.
#pragma once

#include "backend/backend.hpp"

namespace markov {

/// A transition that is not zero.
struct Way {
    Index from;
    double probability;
    double logarithm;
};

/// The ways into each state. A copy is cheap, and each thread needs its own.
class Arrivals {
public:
    Arrivals(const Hmm &model, const Data &data);

    /// The ways into `state` at `row` from the row before, in order of `from`. Valid until another
    /// row is asked for.
    std::span<const Way> into(Index row, Index state);

private:
    using Lists = std::vector<std::vector<Way>>;

    const Hmm &model_;
    const Data &data_;
    /// Null if the transitions vary in time.
    std::shared_ptr<const Lists> constant_;
    Index latest_row_ = -1;
    Lists latest_;
};

enum class Paths { all, best };

/// Steps x states: the log-probability of all paths, or of the best, that reach each state at each
/// step of a possible sequence, less the step's largest. Unlike a filter's output it cannot
/// underflow.
std::vector<double> log_forward(const Hmm &model, const Data &data, Index sequence, Paths paths,
                                Arrivals &arrivals, Progress &progress);

} // namespace markov
