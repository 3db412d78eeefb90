#include "backend/lanes/planner.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr Index shortest_chunk = 32;
constexpr Index shortest_warm_up = 16;
/// Observations usually make a filter forget sooner than its chain does, so begin with no more.
constexpr Index longest_first_warm_up = 512;
constexpr Index longest_warm_up = 32768;
constexpr Index warm_up_growth = 4;
constexpr Index most_merging_states = 8;
/// Where lanes are not free, chunks are this many warm-ups long.
constexpr Index warm_ups_per_chunk = 4;
/// Chunks may need repairs, so they must be this many times shorter than the sequence to pay.
constexpr Index least_gain = 4;
/// With more, the rounding of one product already exceeds what boundaries may differ by.
constexpr Index most_checkable_float32_states = 512;

} // namespace

Index Plan::chunks_in(Index steps) const {
    return std::max((steps + length / 2) / length, divide_up(steps, longest));
}

Planner::Planner(const Job &job, const Tuning &tuning, Precision precision,
                 const Geometry &geometry)
    : job_(job), tuning_(tuning), precision_(precision), geometry_(geometry),
      longest_(std::clamp<Index>(geometry.longest, 1, longest_lane)) {
    if (precision == Precision::float32)
        longest_ = std::min(longest_, longest_float32_chunk);
    if (tuning.chunk_length > 0)
        longest_ = std::min(longest_, tuning.chunk_length);
}

Plan Planner::first() const {
    if (tuning_.warm_up > 0)
        return with_warm_up(std::min(tuning_.warm_up, geometry_.longest), true);
    const Transitions &transitions = *job_.model.value.transitions;
    const Data &data = job_.data.value;
    const bool stays_whole =
        data.longest() <= longest_ && with_warm_up(shortest_warm_up).chunks_in(data.longest()) <= 1;
    if (stays_whole || !transitions.is_regular())
        return serial();
    // The e-folds from a flat guess down to the boundary tolerance. Among few states, best paths
    // merge outright well before float64's is met.
    const bool merges = job_.task == Task::decode && transitions.states() <= most_merging_states;
    const double foldings = precision_ == Precision::float32 || merges ? 14 : 28;
    const double forgetting = foldings * transitions.relaxation_time();
    const double steps = std::clamp<double>(forgetting, shortest_warm_up, longest_first_warm_up);
    Index warm_up = round_up(static_cast<Index>(steps), 4);
    if (precision_ == Precision::float64)
        warm_up = std::max(warm_up, job_.warm_up_hint);
    warm_up = std::min(warm_up, geometry_.longest);
    return with_warm_up(warm_up, static_cast<double>(warm_up + 1) >= forgetting);
}

std::optional<Plan> Planner::after(const Plan &failed) const {
    if (tuning_.warm_up > 0 || failed.warm_up == 0)
        return std::nullopt;
    const Index limit =
        std::min(precision_ == Precision::float32 ? longest_first_warm_up : longest_warm_up,
                 geometry_.longest);
    if (failed.warm_up >= limit)
        return serial();
    return with_warm_up(std::min(failed.warm_up * warm_up_growth, limit));
}

Plan Planner::with_warm_up(Index warm_up, bool should_stand) const {
    if (tuning_.chunk_length > 0)
        return {longest_, longest_, warm_up, should_stand};
    const Data &data = job_.data.value;
    const Index length =
        std::max({std::min(data.rows() / geometry_.ample_lanes, geometry_.preferred_length),
                  std::min(warm_ups_per_chunk * warm_up, data.rows() / geometry_.free_lanes),
                  shortest_chunk});
    const Index lane_steps = length + (retraces(job_.task) ? 2 : 1) * warm_up;
    const bool is_noisy = precision_ == Precision::float32 &&
                          job_.model.value.states() > most_checkable_float32_states;
    const bool pays = least_gain * lane_steps <= data.longest() && !is_noisy;
    if (!pays)
        return {longest_, longest_, warm_up, should_stand};
    if (data.sequences() < geometry_.free_lanes)
        return {std::min(length, longest_), longest_, warm_up, should_stand};
    // A batch with lanes enough is cut only to even them out, so no lane need outlast the mean.
    const Index mean = divide_up(data.rows(), data.sequences());
    const Index even =
        std::min(std::max(length, std::min(mean, 2 * warm_ups_per_chunk * warm_up)), longest_);
    return {even, even, warm_up, should_stand};
}

} // namespace markov
