// The bootstrap particle filter, for any swarm on any number of ranks.
#pragma once

#include "backend/swarm.hpp"
#include "base/executor.hpp"
#include "base/progress.hpp"

namespace markov {

/// A particle's number and its step are 32-bit words of a Philox counter. So many particles leave
/// 22 bits for a quantum.
inline constexpr Index most_particles = (Index{1} << 31) - 1;
inline constexpr Index most_particle_steps = most_particles;

enum class Moments { none, means, covariances };

/// The same on all ranks.
struct ParticlePlan {
    Index steps = 0;
    Index dimensions = 0;
    Index particles = 0;
    std::uint64_t seed = 0;
    double resample_below = 0;
    Moments moments = Moments::none;
};

/// The same on all ranks.
struct Filtered {
    /// Step after step, if the plan asks for them.
    std::vector<double> means;
    std::vector<double> covariances;
    std::vector<double> effective_sizes;
    double log_likelihood = 0;
    Index resamplings = 0;
    /// The log-sum-exp of the last log-weights is their `peak` plus `log_weight`.
    double peak = 0;
    double log_weight = 0;
};

SwarmShare share_of(const Executor &executor, const ParticlePlan &plan);

/// Collective. `swarm` holds this rank's share, and is left at the last step.
Filtered filter_particles(const Executor &executor, const ParticlePlan &plan, Swarm &swarm,
                          const std::function<Sighting(Index step)> &sight, Progress &progress);

} // namespace markov
