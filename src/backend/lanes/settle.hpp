// Runs time chunks until every one of them stands.
#pragma once

#include "backend/lanes/chunks.hpp"

namespace markov {

/// A chunk stands only if its neighbour stands and it set out from where that neighbour ended. The
/// first chunk of a sequence has no such neighbour going forward, nor has the last going backward.
class Settlement {
public:
    /// Runs each chunk that can run without waiting for another.
    Settlement(const Job &job, Precision precision, Sweeper &sweeper, const Plan &plan, Index first,
               Index end);

    Index chunks() const { return chunks_.size(); }
    /// Whether so many boundaries disagree that a longer warm-up is cheaper than repairs. Only for
    /// a plan with a warm-up.
    bool needs_longer_warm_up();

    /// Runs what does not stand yet, and adds these sequences' results to `outcome`.
    void finish(Outcome &outcome);

private:
    /// A sequence of several chunks.
    struct Stretch {
        Index first;
        Index last;
        /// The chunk that has just set out from a standing neighbour, and so needs no comparison.
        Index exact = -1;
    };

    /// Where a chunk's statistics are.
    enum class Tally : std::int8_t { nowhere, guessed, certain };

    bool stands_on_neighbour(Index index, Direction direction);
    /// Drops the chunks that stand from the stretch's near end. Returns the first that does not.
    std::optional<Index> advance(std::size_t stretch, Direction direction);
    void settle(Direction direction);
    void rerun(const std::vector<Index> &indices, Direction direction, bool is_certain);
    Statistics gather_statistics();

    const Job &job_;
    Precision precision_;
    Plan plan_;
    Chunks chunks_;
    std::vector<Stretch> stretches_;
    /// Of each stretch, the chunks not yet known to stand in the present direction.
    std::vector<Stretch> unsettled_;
    Index reruns_ = 0;
    /// Statistics come summed over a sweep, so one wrong guess spoils all of the first sweep's.
    Statistics guessed_;
    bool guess_is_spoilt_ = false;
    Statistics certain_;
    std::vector<Tally> tallies_;
};

} // namespace markov
