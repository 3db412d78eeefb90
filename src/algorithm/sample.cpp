#include "algorithm/sample.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr Index steps_between_polls = 4096;

class Sampler {
public:
    Sampler(const Hmm &model, std::span<const Index> starts, const Covariates &covariates,
            std::uint64_t seed, ThreadPool &pool, Progress &progress)
        : emission_(*model.emission), states_(model.states()), starts_(starts), seed_(seed),
          pool_(pool), progress_(progress), transitions_(*model.transitions),
          variation_(model.variation.get()), covariates_(covariates),
          totals_(transitions_.read_entries()) {
        totals_.insert(totals_.end(), model.initial.begin(), model.initial.end());
        for (Index from = 0; from <= states_; ++from) {
            double *row = &totals_[transitions_.first_entry(from)];
            std::partial_sum(row, row + row_length(from), row);
        }
    }

    void run(const SampleOutputs &outputs) const {
        pool_.run(std::ssize(starts_) - 1, progress_,
                  [&](Index sequence) { draw(sequence, outputs); });
    }

private:
    Index row_length(Index from) const {
        return from == states_
                   ? states_
                   : transitions_.first_entry(from + 1) - transitions_.first_entry(from);
    }

    Index next_state(Index from, Random random) const {
        const Index first = transitions_.first_entry(from);
        const Index choice = random.choose(std::span(totals_).subspan(first, row_length(from)));
        return from == states_ ? choice : transitions_.target(from, first + choice);
    }

    /// `totals` is scratch.
    Index next_varying_state(Index from, Index row, Random random, std::span<double> totals) const {
        variation_->log_transitions(covariates_.row(row), from, totals);
        std::transform_inclusive_scan(totals.begin(), totals.end(), totals.begin(), std::plus(),
                                      [](double logarithm) { return std::exp(logarithm); });
        return random.choose(totals);
    }

    void draw(Index sequence, const SampleOutputs &outputs) const {
        std::vector<double> values(emission_.columns());
        std::vector<double> totals(variation_ != nullptr ? states_ : 0);
        const auto &conditions = outputs.conditions;
        // The responses before a sequence begins count as zeros.
        std::vector<double> given((conditions ? conditions->columns() : 0) + emission_.lags());
        const auto earlier = std::span(given).last(emission_.lags());
        const Index length = starts_[sequence + 1] - starts_[sequence];
        Index state = states_;
        for (Index step = 0; step < length; ++step) {
            const Index row = starts_[sequence] + step;
            const Random mover(seed_, Purpose::sample_state, sequence, step);
            state = variation_ != nullptr && step > 0
                        ? next_varying_state(state, row, mover, totals)
                        : next_state(state, mover);
            if (outputs.values) {
                Random random(seed_, Purpose::sample_emission, sequence, step);
                if (conditions)
                    conditions->read_row(std::min(row, conditions->rows() - 1), given.data());
                emission_.sample_given(state, random, given, values);
                if (!earlier.empty()) {
                    std::shift_right(earlier.begin(), earlier.end(), 1);
                    earlier[0] = values[0];
                }
                outputs.values->write_row(row, values.data());
            }
            if (outputs.states)
                outputs.states->set(row, 0, static_cast<double>(state));
            if (step % steps_between_polls == 0)
                progress_.add_work(std::min(steps_between_polls, length - step));
        }
    }

    const Emission &emission_;
    Index states_;
    std::span<const Index> starts_;
    std::uint64_t seed_;
    ThreadPool &pool_;
    Progress &progress_;
    const Transitions &transitions_;
    const Variation *variation_;
    const Covariates &covariates_;
    /// Running totals of each row's entries, and then of the initial distribution.
    std::vector<double> totals_;
};

} // namespace

void sample(const Hmm &model, std::span<const Index> starts, const Covariates &covariates,
            std::uint64_t seed, const SampleOutputs &outputs, ThreadPool &pool,
            Progress &progress) {
    model.check(covariates);
    Sampler(model, starts, covariates, seed, pool, progress).run(outputs);
}

} // namespace markov
