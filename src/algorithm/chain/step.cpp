#include "algorithm/chain/step.hpp"

#include "algorithm/chain/weights.hpp"
#include "base/process.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Costs count multiply-adds. A step of few vectors is bound by reading the matrix.
double step_cost(Index states, Index vectors) {
    const auto n = static_cast<double>(states);
    return n * n * static_cast<double>(std::max<Index>(vectors, 4)) + 64;
}

/// A scattered read costs many times as much as a term of a dense product.
double step_cost(const Transitions &matrix, Index vectors) {
    constexpr double per_entry = 16;
    if (!matrix.is_sparse())
        return step_cost(matrix.states(), vectors);
    return per_entry * static_cast<double>(matrix.entries() + matrix.states()) *
               static_cast<double>(vectors) +
           256;
}

/// Each new power is also checked, and packed for the back end.
double squaring_cost(Index states) {
    return step_cost(states, states + 64) + 2e4;
}

/// Two powers, each with a back end's copy.
bool powers_fit_in_memory(Index states) {
    return states <= physical_memory_bytes() / 2 / (4 * states * Index{sizeof(double)});
}

/// Every higher power's rows are mixtures of these rows, so if they agree it is the same matrix.
bool rows_agree(std::span<const double> matrix, Index states) {
    constexpr double agreement = 1e-14;
    for (Index first = states; first < std::ssize(matrix); first += states)
        for (Index to = 0; to < states; ++to)
            if (std::abs(matrix[first + to] - matrix[to]) > agreement * matrix[to])
                return false;
    return true;
}

/// With damping, each step forgets a share of the start. After these, too little is left for a
/// float64 to hold, so further ones change nothing.
Index steps_that_matter(const Chain &chain, Index steps) {
    if (chain.damping() == 1)
        return steps;
    const double enough = std::log(std::numeric_limits<double>::min()) / std::log(chain.damping());
    return enough < static_cast<double>(steps) ? static_cast<Index>(enough) + 1 : steps;
}

bool suits_float32(const Chain &chain, Index steps) {
    return (1 - chain.damping()) * longest_float32_memory >= 1 ||
           memory_suits_float32(chain.links().value, steps);
}

/// A power of a chain's matrix. Its rows are normalised, or each squaring would double the error
/// in their sums.
struct Power {
    Power(std::vector<double> rows, Index states, const Workers &workers)
        : values(std::move(rows)),
          matrix(ArrayView(values.data(), MARKOV_FLOAT64, {states, states}, "a power"),
                 Transitions::Reading{.normalise = true, .borrow = true, .workers = workers}) {}

    std::vector<double> values;
    Resident<Transitions> matrix;
};

/// Moves distributions along by a chain, or by a power of it, and reports the share of the planned
/// cost that is spent.
class Stepper {
public:
    Stepper(const Context &context, const Chain &chain, std::span<double> vectors,
            const StepPlan &plan)
        : context_(context), chain_(chain), vectors_(vectors),
          count_(std::ssize(vectors) / chain.states()), planned_cost_(plan.cost) {}

    const Trace &trace() const { return trace_; }

    /// Runs are short enough that totals drift little, and that progress shows.
    void advance(Index steps) {
        constexpr double most_run_cost = 4e10;
        // A sparse run must repay moving its vectors, which are not much smaller than the matrix.
        const double shortest = matrix().value.is_sparse() ? 128 : 1;
        const double longest = context_.precision == Precision::float32 ? 256 : 4096;
        const double cost = step_cost(matrix().value, count_);
        const auto run = static_cast<Index>(std::clamp(most_run_cost / cost, shortest, longest));
        for (; steps > 0; steps -= run) {
            const Index length = std::min(steps, run);
            trace_ = multiply(vectors_, length);
            normalise_rows(vectors_, chain_.states(), matrix().value.workers());
            spend(static_cast<double>(length) * cost);
        }
    }

    /// Doubles the length of a step. Returns whether still longer ones would differ from it.
    bool square() {
        const Index states = chain_.states();
        std::vector<double> rows(power_ ? 0 : states * states);
        if (power_)
            rows = power_->matrix.value.read_all();
        else
            for (Index from = 0; from < states; ++from)
                chain_.read_row(from, &rows[from * states]);
        multiply(rows, 1);
        power_ = std::make_unique<Power>(std::move(rows), states, chain_.links().value.workers());
        spend(squaring_cost(states));
        return !rows_agree(power_->values, states);
    }

private:
    const Resident<Transitions> &matrix() const { return power_ ? power_->matrix : chain_.links(); }

    /// A power is dense, so it takes no notice of the jumps.
    Trace multiply(std::span<double> rows, Index steps) {
        return context_.backend.multiply(context_, matrix().value, matrix().copies, rows, steps,
                                         chain_.jumps());
    }

    void spend(double cost) {
        spent_ += cost;
        context_.progress.advance_to(spent_ / planned_cost_);
        context_.progress.poll();
    }

    const Context &context_;
    const Chain &chain_;
    std::span<double> vectors_;
    Index count_;
    double planned_cost_;
    double spent_ = 0;
    std::unique_ptr<const Power> power_;
    Trace trace_;
};

} // namespace

StepPlan plan_steps(const Chain &chain, Index vectors, Index steps) {
    constexpr Index most_plain_steps = 64;
    const Index states = chain.states();
    steps = steps_that_matter(chain, steps);
    const StepPlan plain{0, steps,
                         static_cast<double>(steps) * step_cost(chain.links().value, vectors)};
    if (steps <= most_plain_steps || !powers_fit_in_memory(states))
        return plain;
    const double dense_step = step_cost(states, vectors);
    StepPlan plan{0, steps, 0};
    while (plan.last_steps > 1 &&
           static_cast<double>(plan.last_steps) * dense_step > 2 * squaring_cost(states)) {
        plan.last_steps /= 2;
        ++plan.squarings;
        plan.cost += squaring_cost(states) + dense_step;
    }
    plan.cost += static_cast<double>(plan.last_steps) * dense_step;
    return plan.squarings > 0 && plan.cost < plain.cost ? plan : plain;
}

Trace step(const Context &context, const Chain &chain, std::span<double> vectors, Index steps) {
    if (steps == 0 || vectors.empty())
        return {};
    const Index states = chain.states();
    const Workers &workers = chain.links().value.workers();
    steps = steps_that_matter(chain, steps);
    const StepPlan plan = plan_steps(chain, std::ssize(vectors) / states, steps);
    Context chosen = context;
    if (chosen.precision == Precision::float32 &&
        (plan.squarings > 0 || !suits_float32(chain, steps)))
        chosen.precision = Precision::float64;

    const auto totals = normalise_rows(vectors, states, workers);
    Stepper stepper(chosen, chain, vectors, plan);
    for (Index squaring = 0; squaring < plan.squarings && steps > 1; ++squaring) {
        stepper.advance(steps % 2);
        steps = stepper.square() ? steps / 2 : 1;
    }
    stepper.advance(steps);
    for (Index row = 0; row < std::ssize(totals); ++row)
        scale(vectors.subspan(row * states, states), totals[row], workers);
    return stepper.trace();
}

} // namespace markov
