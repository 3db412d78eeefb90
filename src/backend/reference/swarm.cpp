#include "backend/reference/swarm.hpp"

#include "base/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <numbers>
#include <numeric>

namespace markov {
namespace {

using Vector = std::vector<double>;

double uniform(std::uint64_t first, std::uint64_t second) {
    return (static_cast<double>(first << 20 | second >> 12) + 0.5) * 0x1p-52;
}

double normal(std::uint64_t seed, Index particle, Index step, Index draw) {
    const auto word = [](auto value) { return static_cast<std::uint32_t>(value); };
    const auto words = r123::Philox4x32()(
        {{word(particle), word(step), word(draw / 2), word(Purpose::particle_normal)}},
        {{word(seed), word(seed >> 32)}});
    const double radius = std::sqrt(-2 * std::log(uniform(words[0], words[1])));
    const double angle = 2 * std::numbers::pi * uniform(words[2], words[3]);
    return radius * (draw % 2 == 0 ? std::cos(angle) : std::sin(angle));
}

double row_times(const Vector &matrix, Index row, std::span<const double> vector) {
    return std::inner_product(vector.begin(), vector.end(), &matrix[row * vector.size()], 0.0);
}

class ReferenceSwarm final : public Swarm {
public:
    ReferenceSwarm(const Dynamics &dynamics, const SwarmShare &share, Progress &progress)
        : dynamics_(dynamics), side_(dynamics.dimensions), share_(share), progress_(progress),
          particles_(share.count * side_), log_weights_(share.count), quanta_(share.count) {}

    Peak advance(Index step, const Sighting &sighting, double shift) override {
        Peak peak;
        for (Index index = 0; index < share_.count; ++index) {
            const std::span<double> x = particle(index);
            move(x, share_.first + index, step);
            double &log_weight = log_weights_[index];
            log_weight = log_weight - shift + log_density(x, sighting);
            if (std::isnan(log_weight) ||
                !std::ranges::all_of(x, [](double value) { return std::isfinite(value); }))
                return {not_a_number, {}};
            if (log_weight > peak.log_weight)
                peak = {log_weight, {x.begin(), x.end()}};
            if (index % 4096 == 0)
                progress_.poll();
        }
        return peak;
    }

    Tally tally(double peak, int bits, std::span<const double> pivot) override {
        const Index side = std::ssize(pivot);
        Tally sums{.offsets = Vector(side), .products = Vector(triangle(side))};
        for (Index index = 0; index < share_.count; ++index) {
            const double weight = std::exp(log_weights_[index] - peak);
            const auto quantum = static_cast<std::uint64_t>(std::ldexp(weight, bits));
            quanta_[index] = static_cast<double>(quantum);
            sums.weight += weight;
            sums.quanta += quanta_[index];
            sums.squared_quanta += static_cast<double>(quantum * quantum >> bits);
            const std::span<double> x = particle(index);
            for (Index row = 0; row < side; ++row) {
                const double offset = weight * (x[row] - pivot[row]);
                sums.offsets[row] += offset;
                for (Index column = 0; column <= row; ++column)
                    sums.products[triangle(row) + column] += offset * (x[column] - pivot[column]);
            }
        }
        return sums;
    }

    void resample(const Comb &comb) override {
        Vector copies;
        double quanta = 0;
        for (Index index = 0; index < share_.count; ++index) {
            quanta += quanta_[index];
            const std::span<double> x = particle(index);
            while (std::ssize(copies) < comb.copies_up_to(quanta) * side_)
                copies.insert(copies.end(), x.begin(), x.end());
        }
        write(copies);
    }

    void read(std::span<double> particles, std::span<double> log_weights,
              std::span<double> quanta) override {
        std::copy_n(particles_.begin(), particles.size(), particles.begin());
        std::copy_n(log_weights_.begin(), log_weights.size(), log_weights.begin());
        std::copy_n(quanta_.begin(), quanta.size(), quanta.begin());
    }

    void write(std::span<const double> particles) override {
        std::ranges::copy(particles, particles_.begin());
        std::ranges::fill(log_weights_, 0);
    }

private:
    std::span<double> particle(Index index) {
        return std::span(particles_).subspan(index * side_, side_);
    }

    void move(std::span<double> x, Index number, Index step) const {
        const Vector before(x.begin(), x.end());
        Vector z(side_);
        for (Index draw = 0; draw < side_; ++draw)
            z[draw] = normal(share_.seed, number, step, draw);
        for (Index row = 0; row < side_; ++row)
            x[row] = step == 0
                         ? dynamics_.start[row] + row_times(dynamics_.start_root, row, z)
                         : dynamics_.drift[row] + row_times(dynamics_.transition, row, before) +
                               row_times(dynamics_.noise_root, row, z);
    }

    double log_density(std::span<const double> x, const Sighting &sighting) const {
        if (sighting.values.empty())
            return 0;
        if (dynamics_.sensor == Dynamics::Sensor::volatility)
            return sighting.constant - (x[0] + std::exp(sighting.values[0] - x[0])) / 2;
        double squares = 0;
        for (Index row = 0; row < std::ssize(sighting.values); ++row) {
            const double residual = sighting.values[row] - row_times(sighting.matrix, row, x);
            squares += residual * residual;
        }
        return sighting.constant - squares / 2;
    }

    const Dynamics &dynamics_;
    Index side_;
    SwarmShare share_;
    Progress &progress_;
    Vector particles_;
    Vector log_weights_;
    Vector quanta_;
};

} // namespace

std::unique_ptr<Swarm> make_reference_swarm(const Dynamics &dynamics, const SwarmShare &share,
                                            Progress &progress) {
    return std::make_unique<ReferenceSwarm>(dynamics, share, progress);
}

} // namespace markov
