#include "algorithm/particles/filter.hpp"

#include "algorithm/collective.hpp"
#include "base/random.hpp"

#include <algorithm>
#include <bit>
#include <exception>

namespace markov {
namespace {

/// A step makes two exchanges, for the peak and for the tally. Each also tells whether a rank has
/// failed since the last, which saves the exchanges of Executor::together(). So nothing allocates
/// outside attempt().
///
/// The particles depend only on peaks and on sums of quanta. Both are exact, so they do not depend
/// on how the particles are shared out.
class Filter {
public:
    Filter(const Executor &executor, const ParticlePlan &plan, Swarm &swarm)
        : executor_(executor), plan_(plan), swarm_(swarm),
          particles_(static_cast<double>(plan.particles)),
          bits_(std::min<int>(31, 53 - std::bit_width<std::uint64_t>(plan.particles))) {}

    Filtered run(const std::function<Sighting(Index)> &sight, Progress &progress) {
        executor_.together([&] { reserve(); });
        // The likelihood is the product of each step's peak weight, which the next step divides
        // out, and of the mean weight that is left whenever the weights are dropped.
        CompensatedSum log_likelihood;
        double shift = 0;
        for (Index step = 0; step < plan_.steps; ++step) {
            Swarm::Peak own;
            attempt([&] {
                progress.advance_to(static_cast<double>(step) / static_cast<double>(plan_.steps));
                progress.poll();
                own = swarm_.advance(step, sight(step), shift);
            });
            const WholePeak peak = highest_peak(own, step);
            const WholeTally tally = whole_tally(peak);
            record(peak, tally, step);
            shift = peak.log_weight;
            log_likelihood.add(shift);

            const bool is_last = step + 1 == plan_.steps;
            if (!is_last && result_.effective_sizes.back() > plan_.resample_below * particles_)
                continue;
            log_likelihood.add(std::log(tally.weight / particles_));
            if (!is_last) {
                resample(tally.quanta, step + 1);
                shift = 0;
            }
        }
        result_.log_likelihood = log_likelihood.value();
        return std::move(result_);
    }

private:
    /// As Swarm::Peak and Tally, over all ranks. They view `peaks_` and `sums_`.
    struct WholePeak {
        double log_weight = -infinity;
        std::span<const double> particle;
    };

    struct WholeTally {
        double weight;
        double quanta;
        double squared_quanta;
        std::span<const double> offsets;
        std::span<const double> products;
    };

    Index mean_count() const { return plan_.moments != Moments::none ? plan_.dimensions : 0; }
    Index covariance_side() const {
        return plan_.moments == Moments::covariances ? plan_.dimensions : 0;
    }

    void reserve() {
        result_.effective_sizes.reserve(plan_.steps);
        result_.means.reserve(plan_.steps * mean_count());
        result_.covariances.reserve(plan_.steps * covariance_side() * covariance_side());
        own_peak_.resize(2 + mean_count());
        peaks_.resize(own_peak_.size() * executor_.ranks());
        sums_.resize(first_moment + mean_count() + triangle(covariance_side()));
    }

    /// Keeps a failure until the next exchange.
    template <class Work>
    void attempt(const Work &work) {
        try {
            if (!failure_)
                work();
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    void fail_together() const {
        executor_.together([&] {
            if (failure_)
                std::rethrow_exception(failure_);
        });
    }

    WholePeak highest_peak(const Swarm::Peak &own, Index step) {
        const Index length = std::ssize(own_peak_);
        own_peak_[0] = failure_ ? 1 : 0;
        own_peak_[1] = own.log_weight;
        std::copy_n(own.particle.begin(), std::min(mean_count(), std::ssize(own.particle)),
                    own_peak_.begin() + 2);
        executor_.gather_into(own_peak_, peaks_);
        for (Index rank = 0; rank < executor_.ranks(); ++rank)
            if (peaks_[rank * length] != 0)
                fail_together();

        WholePeak peak;
        for (Index rank = 0; rank < executor_.ranks(); ++rank) {
            const double *theirs = &peaks_[rank * length];
            if (!(theirs[1] < infinity))
                reject("at step ", step, ", a particle or its log-density has overflowed");
            if (theirs[1] > peak.log_weight)
                peak = {theirs[1], {theirs + 2, theirs + length}};
        }
        if (peak.log_weight == -infinity)
            fail(MARKOV_ERROR_IMPOSSIBLE, "at step ", step,
                 ", the observation is impossible for all ", plan_.particles, " particles");
        return peak;
    }

    WholeTally whole_tally(const WholePeak &peak) {
        const auto offsets = sums_.begin() + first_moment;
        const auto products = offsets + mean_count();
        attempt([&] {
            const Tally own = swarm_.tally(peak.log_weight, bits_, peak.particle);
            sums_[1] = own.weight;
            sums_[2] = own.quanta;
            sums_[3] = own.squared_quanta;
            std::fill(offsets, sums_.end(), 0);
            std::ranges::copy(own.offsets, offsets);
            if (covariance_side() > 0)
                std::ranges::copy(own.products, products);
        });
        sums_[0] = failure_ ? 1 : 0;
        executor_.sum(sums_);
        if (sums_[0] != 0)
            fail_together();
        return {sums_[1], sums_[2], sums_[3], {offsets, products}, {products, sums_.end()}};
    }

    void record(const WholePeak &peak, const WholeTally &tally, Index step) {
        if (!std::ranges::all_of(sums_, [](double sum) { return std::isfinite(sum); }))
            reject("at step ", step, ", the moments of the particles have overflowed");
        const auto offset = [&](Index at) { return tally.offsets[at] / tally.weight; };
        for (Index row = 0; row < mean_count(); ++row)
            result_.means.push_back(peak.particle[row] + offset(row));
        for (Index row = 0; row < covariance_side(); ++row)
            for (Index column = 0; column < covariance_side(); ++column) {
                const Index place = triangle(std::max(row, column)) + std::min(row, column);
                const double value =
                    tally.products[place] / tally.weight - offset(row) * offset(column);
                result_.covariances.push_back(row == column ? std::max(value, 0.0) : value);
            }
        // The squares are rounded down, which could take equal weights just past their number.
        result_.effective_sizes.push_back(std::min(
            particles_, tally.quanta / std::ldexp(tally.squared_quanta, bits_) * tally.quanta));
        result_.peak = peak.log_weight;
        result_.log_weight = std::log(tally.weight);
    }

    void resample(double quanta, Index step) {
        const Comb comb{quanta, plan_.particles, particles_ / quanta,
                        Random(plan_.seed, Purpose::resample, 0, step).uniform()};
        ++result_.resamplings;
        if (executor_.ranks() == 1)
            swarm_.resample(comb);
        else
            resample_across_ranks(comb);
    }

    void resample_across_ranks(const Comb &comb) {
        const Index count = share_of(executor_, plan_).count;
        executor_.together([&] {
            held_.resize(count * plan_.dimensions);
            quanta_.resize(count);
            copies_.resize(count);
            lengths_.resize(count, plan_.dimensions * Index{sizeof(double)});
            swarm_.read(held_, {}, quanta_);
        });
        const double first_quanta = count > 0 ? quanta_[0] : 0;
        spread_cumulative_sum(executor_, quanta_);
        Index made = count > 0 ? comb.copies_up_to(quanta_[0] - first_quanta) : 0;
        for (Index particle = 0; particle < count; ++particle) {
            copies_[particle] = comb.copies_up_to(quanta_[particle]) - made;
            made += copies_[particle];
        }
        const Items share =
            redistribute(executor_, std::as_bytes(std::span(held_)), lengths_, copies_);
        std::ranges::copy(share.bytes, std::as_writable_bytes(std::span(held_)).begin());
        attempt([&] { swarm_.write(held_); });
    }

    /// In `sums_`, the moments follow the failures and the three sums of weights.
    static constexpr Index first_moment = 4;

    const Executor &executor_;
    const ParticlePlan &plan_;
    Swarm &swarm_;
    double particles_;
    /// So few that the quanta of all particles add up to less than 2^53.
    int bits_;
    std::exception_ptr failure_;
    Filtered result_;
    std::vector<double> own_peak_;
    std::vector<double> peaks_;
    std::vector<double> sums_;
    std::vector<double> held_;
    std::vector<double> quanta_;
    std::vector<Index> copies_;
    std::vector<Index> lengths_;
};

} // namespace

SwarmShare share_of(const Executor &executor, const ParticlePlan &plan) {
    const Index first = executor.share_start(plan.particles, executor.rank());
    return {plan.seed, first, executor.share_start(plan.particles, executor.rank() + 1) - first};
}

Filtered filter_particles(const Executor &executor, const ParticlePlan &plan, Swarm &swarm,
                          const std::function<Sighting(Index)> &sight, Progress &progress) {
    return Filter(executor, plan, swarm).run(sight, progress);
}

} // namespace markov
