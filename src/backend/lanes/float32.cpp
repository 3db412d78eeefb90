#include "backend/lanes/float32.hpp"

#include <algorithm>

namespace markov {
namespace {

/// A rounding is at most 6e-8, two states each suffer it, and a probability moves by at most a
/// quarter of its log-odds. So 1e-4 allows this much size, summed over the steps that are
/// remembered.
constexpr double budget = 3300;
/// Beyond these, a single step could break the bound on the score.
constexpr double most_reach = 128;
constexpr double most_leverage = 64;
/// With less, an ordinary step would soon fail and the attempt be wasted.
constexpr double least_reach = 8;
/// A sum over more states could break the bound on the score by itself. Viterbi takes no sums.
constexpr Index most_summed_sparse_states = 2048;

/// The steps over which rounding errors can build up.
double memory_of(const Transitions &transitions, Index steps) {
    // Without a direct way between two states, the data can close the others and stop the mixing.
    if (transitions.has_zeros() || steps <= 1)
        return static_cast<double>(std::min(steps, longest_float32_chunk));
    return std::min(static_cast<double>(steps), transitions.relaxation_time());
}

} // namespace

// A log-density of size r is rounded in proportion to r. It is also sqrt(2 r) deviations from a
// mean or rate that was itself rounded, in proportion to the leverage. The products round like a
// size of 2.
std::optional<double> float32_reach(const Job &job) {
    // No estimate bounds how slowly transitions that vary may forget.
    if (job.model.value.variation)
        return std::nullopt;
    const Transitions &transitions = *job.model.value.transitions;
    if (transitions.is_sparse() && transitions.states() > most_summed_sparse_states &&
        job.task != Task::decode)
        return std::nullopt;
    const Index steps = job.data.value.longest();
    const double leverage = job.model.value.emission->float32_leverage(job.data.value);
    if (leverage > most_leverage || !memory_suits_float32(transitions, steps) ||
        (steps > longest_float32_memory && !transitions.is_regular()))
        return std::nullopt;
    // Viterbi's bound is for each step, so nothing builds up against it.
    const double memory =
        job.task == Task::decode ? 1 : std::max(memory_of(transitions, steps), 1.0);
    const double allowance = budget / memory - 2;
    // The root of r + leverage sqrt(2 r) = allowance.
    const double deviations = std::sqrt(leverage * leverage + 2 * allowance) - leverage;
    const double reach = std::min(deviations * deviations / 2, most_reach);
    return reach >= least_reach ? std::optional(reach) : std::nullopt;
}

} // namespace markov
