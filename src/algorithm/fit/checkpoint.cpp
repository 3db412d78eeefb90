#include "algorithm/fit/checkpoint.hpp"

#include <algorithm>

namespace markov {

void Checkpoints::save(const Run &run, const StartCounts &counts, bool is_final) const {
    if (write)
        write({run.state(), counts, is_final});
}

void carry_on(const Problem &problem, Run &run, Index last_round, double tolerance,
              double fraction_before, const Checkpoints &checkpoints, const StartCounts &counts) {
    const auto announce = [&] {
        announce_round(problem, run, tolerance, fraction_before);
        return true;
    };
    const Index rounds_between = checkpoints.write ? checkpoints.rounds_between : last_round;
    checkpoints.save(run, counts);
    announce();
    // Where a run is set aside has no bearing on its rounds, and is never in the middle of a jump.
    while (run.rounds() < last_round && !run.meets(tolerance)) {
        run.advance(std::min(rounds_between, last_round - run.rounds()), tolerance, announce);
        checkpoints.save(run, counts);
    }
}

} // namespace markov
