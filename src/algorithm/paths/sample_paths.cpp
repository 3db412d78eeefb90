// Forward filtering, backward sampling: given the next state, a state has a probability in
// proportion to its filtered one times the transition between them.
#include "algorithm/paths/sample_paths.hpp"

#include "algorithm/inference.hpp"
#include "algorithm/paths/trellis.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Filtered probabilities below about 1e-160 may have been held up or flushed to 0. They are
/// nothing beside a total of this much, and may be all that there is to a smaller one.
constexpr double least_trusted_total = 1e-130;
/// Draws step back together, and those in the same state share its weights.
constexpr Index draws_together = 64;
constexpr Index steps_between_reports = 1024;

/// What all the draws of a call read.
struct Posterior {
    const Hmm &model;
    const Data &data;
    std::vector<double> filtered;
    /// For each sequence, made only if a draw needs it.
    std::vector<Lazy<std::vector<double>>> log_filtered;
    Progress &progress;
};

/// The distributions of the state at one step, given each of some states at the next.
class Predecessors {
public:
    Predecessors(const Posterior &posterior, Index sequence, Arrivals arrivals)
        : posterior_(posterior), sequence_(sequence), arrivals_(std::move(arrivals)) {}

    void move_to(Index step) {
        step_ = step;
        known_.clear();
        totals_.clear();
    }

    /// `next` is -1 at the last step.
    Index draw(Index next, Random &random) {
        auto known = std::ranges::find(known_, next, &Known::next);
        if (known == known_.end()) {
            known = known_.insert(known, {next, totals_.size(), {}});
            if (next >= 0)
                known->ways = arrivals_.into(row() + 1, next);
            add_totals(*known);
        }
        if (next < 0)
            return random.choose(totals_);
        const auto totals = std::span(totals_).subspan(known->first, known->ways.size());
        return known->ways[random.choose(totals)].from;
    }

private:
    struct Known {
        Index next;
        /// Its place in the running totals.
        std::size_t first;
        std::span<const Way> ways;
    };

    Index row() const { return posterior_.data.start(sequence_) + step_; }

    void add_totals(const Known &known) {
        const Index states = posterior_.model.states();
        const double *filtered = &posterior_.filtered[row() * states];
        double total = 0;
        for (Index state = 0; state < states && known.next < 0; ++state)
            totals_.push_back(total += filtered[state]);
        for (const Way &way : known.ways)
            totals_.push_back(total += filtered[way.from] * way.probability);
        if (total >= least_trusted_total)
            return;

        const double *logarithms = &log_filtered()[step_ * states];
        double largest = -infinity;
        for (const Way &way : known.ways)
            largest = std::max(largest, logarithms[way.from] + way.logarithm);
        totals_.resize(known.first);
        total = 0;
        for (const Way &way : known.ways)
            totals_.push_back(total += std::exp(logarithms[way.from] + way.logarithm - largest));
    }

    const std::vector<double> &log_filtered() const {
        return posterior_.log_filtered[sequence_].get([this] {
            Arrivals own = arrivals_;
            return log_forward(posterior_.model, posterior_.data, sequence_, Paths::all, own,
                               posterior_.progress);
        });
    }

    const Posterior &posterior_;
    Index sequence_;
    Arrivals arrivals_;
    Index step_ = 0;
    std::vector<Known> known_;
    std::vector<double> totals_;
};

} // namespace

Outcome sample_paths(const Context &context, const Resident<Hmm> &model, const Resident<Data> &data,
                     std::uint64_t seed, const ArrayView &paths) {
    const Data &batch = data.value;
    const Shape shape{batch.rows(), model.value.states()};
    const Posterior posterior{model.value, batch, std::vector<double>(shape[0] * shape[1]),
                              std::vector<Lazy<std::vector<double>>>(batch.sequences()),
                              context.progress};
    Outcome outcome = infer(in_float64(context),
                            {Task::filter,
                             model,
                             data,
                             {posterior.filtered.data(), MARKOV_FLOAT64, shape, "filtered"}});
    const Arrivals arrivals(model.value, batch);
    const Index groups = divide_up(paths.rows(), draws_together);
    context.pool.run(batch.sequences() * groups, context.progress, [&](Index task) {
        const Index sequence = task / groups;
        const Index first = task % groups * draws_together;
        const Index count = std::min(draws_together, paths.rows() - first);
        const bool is_possible = outcome.impossible_steps[sequence] < 0;
        std::vector<Random> streams;
        streams.reserve(count);
        for (Index draw = 0; draw < count; ++draw)
            streams.emplace_back(seed, Purpose::sample_path, sequence, first + draw);
        std::vector<Index> states(count, -1);
        Predecessors predecessors(posterior, sequence, arrivals);
        for (Index step = batch.length(sequence) - 1; step >= 0; --step) {
            predecessors.move_to(step);
            for (Index draw = 0; draw < count; ++draw) {
                if (is_possible)
                    states[draw] = predecessors.draw(states[draw], streams[draw]);
                paths.set(first + draw, batch.start(sequence) + step,
                          static_cast<double>(states[draw]));
            }
            if (step % steps_between_reports == 0)
                context.progress.add_work(
                    count * std::min(steps_between_reports, batch.length(sequence) - step));
        }
    });
    return outcome;
}

} // namespace markov
