// Traced from its end, a path is the Viterbi backtrace with a few turns, at each of which it takes
// another predecessor than the best. Each turn has a loss of its own, and the losses add. So the
// next best path is always one already found with one more turn, earlier than all its others.
#include "algorithm/paths/best_paths.hpp"

#include "algorithm/inference.hpp"
#include "algorithm/paths/trellis.hpp"

#include <algorithm>
#include <set>

namespace markov {
namespace {

constexpr Index steps_between_polls = 1024;

struct Turn {
    Index step;
    Index state;
    /// The state that the backtrace would have taken.
    Index usual;

    bool operator==(const Turn &) const = default;
};

struct Detour {
    /// Of log-probability, against the Viterbi path.
    double loss = 0;
    /// The latest first.
    std::vector<Turn> turns;
};

/// Whether `a` has the lower state at the last step where the two paths differ.
bool ends_lower(const Detour &a, const Detour &b) {
    const auto [left, right] = std::ranges::mismatch(a.turns, b.turns);
    const Index left_step = left != a.turns.end() ? left->step : -1;
    const Index right_step = right != b.turns.end() ? right->step : -1;
    if (left_step > right_step)
        return left->state < left->usual;
    if (right_step > left_step)
        return right->usual < right->state;
    return left_step >= 0 && left->state < right->state;
}

struct LosesLess {
    bool operator()(const Detour &a, const Detour &b) const {
        return a.loss != b.loss ? a.loss < b.loss : ends_lower(a, b);
    }
};

/// The paths of one possible sequence.
class Ranking {
public:
    Ranking(const Hmm &model, const Data &data, Index sequence, std::span<const Index> viterbi,
            Arrivals arrivals, Progress &progress)
        : states_(model.states()), first_(data.start(sequence)), viterbi_(viterbi),
          arrivals_(std::move(arrivals)), progress_(progress),
          values_(log_forward(model, data, sequence, Paths::best, arrivals_, progress)) {
        for (Index state = 0; state < states_; ++state)
            endings_.push_back({state, 1, 0});
    }

    /// The `count` best after the Viterbi path, or all that there are.
    std::vector<Detour> runners_up(Index count) {
        std::vector<Detour> found;
        for (Detour latest; std::ssize(found) < count; found.push_back(latest)) {
            offer_turns_of(latest, count - std::ssize(found));
            if (waiting_.empty())
                break;
            latest = std::move(waiting_.extract(waiting_.begin()).value());
        }
        return found;
    }

    std::vector<Index> path_of(const Detour &detour) {
        std::vector<Index> path(viterbi_.size());
        auto turn = detour.turns.begin();
        for (Index step = last_step(); step >= 0; --step) {
            if (turn != detour.turns.end() && turn->step == step)
                path[step] = (turn++)->state;
            else if (step == last_step() || path[step + 1] == viterbi_[step + 1])
                path[step] = viterbi_[step]; // As the back end broke its ties.
            else
                path[step] = std::ranges::max(ways_on(path, step), {}, [&](const Way &way) {
                                 return value(step, way);
                             }).from;
        }
        return path;
    }

private:
    Index last_step() const { return std::ssize(viterbi_) - 1; }

    double value(Index step, const Way &way) const {
        return values_[step * states_ + way.from] + way.logarithm;
    }

    /// The ways from `step` on to the rest of the path.
    std::span<const Way> ways_on(const std::vector<Index> &path, Index step) {
        return step == last_step() ? endings_ : arrivals_.into(first_ + step + 1, path[step + 1]);
    }

    /// Only the best `room` of the waiting detours can still be needed.
    void offer_turns_of(const Detour &parent, Index room) {
        const std::vector<Index> path = path_of(parent);
        const Index end = parent.turns.empty() ? last_step() + 1 : parent.turns.back().step;
        Detour child = parent;
        child.turns.emplace_back();
        for (Index step = 0; step < end; ++step) {
            const auto ways = ways_on(path, step);
            const double usual =
                value(step, *std::ranges::lower_bound(ways, path[step], {}, &Way::from));
            for (const Way &way : ways) {
                if (way.from == path[step] || value(step, way) == -infinity)
                    continue;
                child.loss = parent.loss + std::max(0.0, usual - value(step, way));
                child.turns.back() = {step, way.from, path[step]};
                if (std::ssize(waiting_) == room) {
                    if (!LosesLess()(child, *waiting_.rbegin()))
                        continue;
                    waiting_.erase(std::prev(waiting_.end()));
                }
                waiting_.insert(child);
            }
            if (step % steps_between_polls == 0)
                progress_.poll();
        }
        progress_.add_work(std::ssize(path));
    }

    Index states_;
    Index first_;
    std::span<const Index> viterbi_;
    Arrivals arrivals_;
    Progress &progress_;
    std::vector<double> values_;
    /// A path may end in any state, at no cost.
    std::vector<Way> endings_;
    std::set<Detour, LosesLess> waiting_;
};

} // namespace

Outcome best_paths(const Context &context, const Resident<Hmm> &model, const Resident<Data> &data,
                   const ArrayView &paths, const ArrayView &scores) {
    const Data &batch = data.value;
    std::vector<Index> viterbi(batch.rows());
    Outcome outcome = infer(
        in_float64(context),
        {Task::decode, model, data, {viterbi.data(), MARKOV_INT64, {batch.rows(), 1}, "path"}});
    const Arrivals arrivals(model.value, batch);
    context.pool.run(batch.sequences(), context.progress, [&](Index sequence) {
        Index rank = 0;
        const auto write = [&](std::span<const Index> path, double score) {
            for (Index step = 0; step < std::ssize(path); ++step)
                paths.set(rank, batch.start(sequence) + step, static_cast<double>(path[step]));
            scores.set(rank++, sequence, score);
            context.progress.poll();
        };
        const auto first =
            std::span(viterbi).subspan(batch.start(sequence), batch.length(sequence));
        const double best = outcome.scores[sequence];
        write(first, best);
        if (paths.rows() > 1 && outcome.impossible_steps[sequence] < 0) {
            Ranking ranking(model.value, batch, sequence, first, arrivals, context.progress);
            std::vector<Detour> detours = ranking.runners_up(paths.rows() - 1);
            // Losses that differ only by rounding can give equal scores.
            for (Detour &detour : detours)
                detour.loss -= best;
            std::ranges::sort(detours, LosesLess());
            for (const Detour &detour : detours)
                write(ranking.path_of(detour), 0 - detour.loss);
        }
        for (const std::vector<Index> none(first.size(), -1); rank < paths.rows();)
            write(none, -infinity);
    });
    return outcome;
}

} // namespace markov
