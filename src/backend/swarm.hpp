// What the particle filter asks of a back end.
#pragma once

#include "base/numbers.hpp"

#include <span>
#include <vector>

namespace markov {

/// A built-in model, ready to run. With z standard normal, a particle begins as start + start_root
/// z and moves to drift + transition x + noise_root z. Matrices are dimensions x dimensions, in
/// rows.
struct Dynamics {
    enum class Sensor { linear_gaussian, volatility };

    Index dimensions = 0;
    std::vector<double> start;
    std::vector<double> start_root;
    std::vector<double> drift;
    std::vector<double> transition;
    std::vector<double> noise_root;
    Sensor sensor = Sensor::linear_gaussian;
};

/// One step's observation, whitened and without its missing values. The log-density at x is
///   linear_gaussian: constant - |values - matrix x|^2 / 2, with `matrix` values x dimensions;
///   volatility:      constant - (x + exp(values[0] - x)) / 2, with values[0] = log(y^2).
/// Without values it is 0.
struct Sighting {
    double constant = 0;
    std::vector<double> values;
    std::vector<double> matrix;
};

/// This rank's share of the particles. It may be empty.
///
/// The normal draws 2k and 2k + 1 of particle number n at step t come from the words w of
/// Philox4x32-10, keyed by the low and high half of the seed, at the counter (n, t, k, 6). They are
/// r cos(2 pi v) and r sin(2 pi v), where r = sqrt(-2 log u), and u and v are made from (w0, w1)
/// and (w2, w3) as ((first << 20 | second >> 12) + 0.5) / 2^52.
struct SwarmShare {
    std::uint64_t seed = 0;
    Index first = 0;
    Index count = 0;
};

/// Sums over a share, with w = exp(log-weight - peak) and its *quantum* q = floor(w 2^bits).
struct Tally {
    double weight = 0;
    /// Of q, and of floor(q^2 / 2^bits). Both are whole numbers below 2^53, so they are exact in
    /// any order.
    double quanta = 0;
    double squared_quanta = 0;
    /// Of w (x - pivot), and of w (x - pivot)(x - pivot)' as a lower triangle in rows.
    std::vector<double> offsets;
    std::vector<double> products;
};

/// Systematic resampling. A particle whose quanta run from `before` to `after`, counted over all
/// ranks, becomes the copies from copies_up_to(before) up to copies_up_to(after).
struct Comb {
    double all_quanta = 0;
    Index particles = 0;
    /// particles / all_quanta.
    double density = 0;
    /// At least 0, and below 1.
    double offset = 0;

    Index copies_up_to(double quanta) const {
        const auto teeth = static_cast<Index>(std::fma(quanta, density, offset));
        return quanta == all_quanta || teeth > particles ? particles : teeth;
    }
};

/// Particles and their log-weights, in float64. What becomes of a particle depends on its number
/// and never on its place in the share. It must not outlive its context.
class Swarm {
public:
    struct Peak {
        /// -infinity if no particle is possible, and NaN if a particle or a log-weight is NaN or a
        /// particle is infinite.
        double log_weight = -infinity;
        /// The first particle that has it, which serves as a pivot.
        std::vector<double> particle;
    };

    virtual ~Swarm() = default;

    /// Draws the particles if `step` is 0, and else moves them. Each log-weight loses `shift` and
    /// gains its log-density. Log-weights begin as 0.
    virtual Peak advance(Index step, const Sighting &sighting, double shift) = 0;
    /// `bits` is at most 31. An empty `pivot` asks for no moments.
    virtual Tally tally(double peak, int bits, std::span<const double> pivot) = 0;
    /// Resamples a share that holds all the particles, by the last tally's quanta. The log-weights
    /// become 0.
    virtual void resample(const Comb &comb) = 0;

    /// Copies out what is not empty: count x dimensions, count, and count from the last tally.
    virtual void read(std::span<double> particles, std::span<double> log_weights,
                      std::span<double> quanta) = 0;
    /// Replaces the particles. The log-weights become 0.
    virtual void write(std::span<const double> particles) = 0;
};

} // namespace markov
