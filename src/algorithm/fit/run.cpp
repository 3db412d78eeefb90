#include "algorithm/fit/run.hpp"

#include "algorithm/fit/extrapolation.hpp"
#include "algorithm/fit/known_labels.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

/// The limit on a jump's stride starts here, and grows or shrinks by this factor.
constexpr double stride_factor = 4;
/// A shorter jump gains less than the two passes that it costs.
constexpr double least_stride = 1.5;
/// The first rounds settle which optimum a run heads for, and follow no line.
constexpr Index rounds_before_jumps = 3;
/// A jump takes two rounds, and one more if it fails.
constexpr Index rounds_per_jump = 3;

} // namespace

Run::Run(const Problem &problem, Estimate start, Pace pace)
    : problem_(&problem), estimate_(std::move(start)), pace_(pace), longest_stride_(stride_factor) {
    evaluate(problem, Task::expect, estimate_);
}

Run::Run(const Problem &problem, const State &state, Pace pace)
    : Run(problem, state.estimate, pace) {
    rounds_ = state.rounds;
    gain_ = state.gain;
    longest_stride_ = state.longest_stride;
    previous_ = pace == Pace::accelerated ? state.previous : nullptr;
}

Run::State Run::state() const {
    return {{estimate_.resident, estimate_.occupancy, estimate_.unused_states,
             estimate_.floored_states, estimate_.ridged_states},
            rounds_,
            gain_,
            longest_stride_,
            previous_};
}

void Run::advance(Index rounds, double tolerance, const std::function<bool()> &keep_going) {
    const Index last = rounds_ + std::min(rounds, problem_->max_rounds - rounds_);
    while (rounds_ < last && !meets(tolerance)) {
        Estimate next = maximise(*problem_, estimate_);
        const auto before = std::exchange(previous_, nullptr);
        const bool may_jump = before && rounds_ + rounds_per_jump <= problem_->max_rounds;
        if (!may_jump || !jump(before->value, next.model(), keep_going))
            take_plain_round(std::move(next));
        if (!keep_going())
            return;
    }
}

void Run::evaluate_round(Estimate &next) {
    evaluate(*problem_, rounds_ + 1 == problem_->max_rounds ? Task::score : Task::expect, next);
    ++rounds_;
}

void Run::take_plain_round(Estimate next) {
    evaluate_round(next);
    gain_ = next.objective - estimate_.objective;
    // A start may lie below a floor, and then the first round loses likelihood far from any
    // optimum. So may the first that uses such a state, and any under a prior that has no density.
    const bool meets_given_floor = problem_->rules.variance_floor > 0 && next.floored_states > 0;
    if (rounds_ == 1 || meets_given_floor || !problem_->rules.priors.keep_rounds_monotone())
        gain_ = std::abs(gain_);
    if (rounds_ == 1 && is_settled_by_labels(*problem_, next))
        gain_ = 0;
    if (pace_ == Pace::accelerated && rounds_ >= rounds_before_jumps)
        previous_ = estimate_.resident;
    estimate_ = std::move(next);
}

bool Run::jump(const Hmm &before, const Hmm &after, const std::function<bool()> &keep_going) {
    const Extrapolation line(before, estimate_.model(), after);
    const double stride = std::min(line.stride(), longest_stride_);
    if (!(stride >= least_stride))
        return false;
    const Index rounds_before = rounds_;
    try {
        Estimate landing = estimate_of(
            with_initial_rule(line.at(stride, problem_->least_probability), problem_->initial));
        landing.trace.warm_up = estimate_.trace.warm_up;
        evaluate_round(landing);
        keep_going();
        // An M-step brings the landing point back within the floors, and damps its fast modes.
        Estimate settled = maximise(*problem_, landing);
        evaluate_round(settled);
        if (settled.objective >= estimate_.objective) {
            estimate_ = std::move(settled);
            gain_ = infinity;
            longest_stride_ *= stride == longest_stride_ ? stride_factor : 1;
            return true;
        }
    } catch (const Error &error) {
        // The jump has left the valid models, or those under which the data is possible.
        if (error.status() != MARKOV_ERROR_INVALID_ARGUMENT &&
            error.status() != MARKOV_ERROR_IMPOSSIBLE)
            throw;
    }
    if (rounds_ > rounds_before)
        keep_going();
    longest_stride_ = std::max(stride / stride_factor, least_stride);
    return false;
}

void announce_round(const Problem &problem, const Run &run, double tolerance,
                    double fraction_before) {
    double done = static_cast<double>(run.rounds()) / static_cast<double>(problem.max_rounds);
    if (run.meets(tolerance)) {
        done = 1;
    } else if (tolerance > 0) {
        // Gains fall geometrically, from about 1 for each row to the tolerance.
        const double first_gain = static_cast<double>(problem.rows()) + 2 * tolerance;
        done = std::max(done, std::log(first_gain / run.gain()) / std::log(first_gain / tolerance));
    }
    Progress &progress = problem.context.progress;
    progress.advance_to(fraction_before + (1 - fraction_before) * done);
    progress.set_fit(run.rounds(), run.log_likelihood());
    progress.notify();
}

} // namespace markov
