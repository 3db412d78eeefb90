#include "algorithm/sample.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr Index steps_between_polls = 4096;

class Sampler {
public:
    Sampler(const Hmm &model, std::span<const Index> starts, std::uint64_t seed, ThreadPool &pool,
            Progress &progress)
        : emission_(*model.emission), states_(model.states()), starts_(starts), seed_(seed),
          pool_(pool), progress_(progress), totals_(model.transitions->read_all()) {
        totals_.insert(totals_.end(), model.initial.begin(), model.initial.end());
        for (auto row = totals_.begin(); row != totals_.end(); row += states_)
            std::partial_sum(row, row + states_, row);
    }

    void run(const SampleOutputs &outputs) const {
        pool_.run(std::ssize(starts_) - 1, progress_,
                  [&](Index sequence) { draw(sequence, outputs); });
    }

private:
    void draw(Index sequence, const SampleOutputs &outputs) const {
        std::vector<double> values(emission_.columns());
        const Index length = starts_[sequence + 1] - starts_[sequence];
        Index state = states_;
        for (Index step = 0; step < length; ++step) {
            const Index row = starts_[sequence] + step;
            state = Random(seed_, Purpose::sample_state, sequence, step)
                        .choose(std::span(totals_).subspan(state * states_, states_));
            if (outputs.values) {
                Random random(seed_, Purpose::sample_emission, sequence, step);
                emission_.sample(state, random, values);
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
    /// Running totals of each row of the transitions, and then of the initial distribution.
    std::vector<double> totals_;
};

} // namespace

void sample(const Hmm &model, std::span<const Index> starts, std::uint64_t seed,
            const SampleOutputs &outputs, ThreadPool &pool, Progress &progress) {
    Sampler(model, starts, seed, pool, progress).run(outputs);
}

} // namespace markov
