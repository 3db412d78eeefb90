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

/// Each new power is also checked, and packed for the back end.
double squaring_cost(Index states) {
    return step_cost(states, states + 64) + 2e4;
}

/// Two powers, each with a back end's copy.
bool powers_fit_in_memory(Index states) {
    return 4 * states * states * Index{sizeof(double)} <= physical_memory_bytes() / 2;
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

/// Moves distributions along, and reports the share of the planned cost that is spent.
class Stepper {
public:
    Stepper(const Context &context, Index states, std::span<double> vectors, const StepPlan &plan)
        : context_(context), states_(states), vectors_(vectors),
          step_cost_(step_cost(states, std::ssize(vectors) / states)),
          planned_cost_(static_cast<double>(plan.squarings) * (squaring_cost(states) + step_cost_) +
                        static_cast<double>(plan.last_steps) * step_cost_) {}

    const Trace &trace() const { return trace_; }

    /// Runs are short enough that totals drift little, and that progress shows.
    void advance(const Resident<Transitions> &matrix, Index steps) {
        constexpr double most_run_cost = 4e10;
        const double longest = context_.precision == Precision::float32 ? 256 : 4096;
        const auto run = static_cast<Index>(std::clamp(most_run_cost / step_cost_, 1.0, longest));
        for (; steps > 0; steps -= run) {
            const Index length = std::min(steps, run);
            trace_ = multiply(matrix, vectors_, length);
            normalise_rows(vectors_, states_);
            spend(static_cast<double>(length) * step_cost_);
        }
    }

    std::vector<double> square(const Resident<Transitions> &matrix) {
        auto rows = matrix.value.read_all();
        multiply(matrix, rows, 1);
        spend(squaring_cost(states_));
        return rows;
    }

private:
    Trace multiply(const Resident<Transitions> &matrix, std::span<double> rows, Index steps) {
        return context_.backend.multiply(context_, matrix.value, matrix.copies, rows, steps);
    }

    void spend(double cost) {
        spent_ += cost;
        context_.progress.advance_to(spent_ / planned_cost_);
        context_.progress.poll();
    }

    const Context &context_;
    Index states_;
    std::span<double> vectors_;
    double step_cost_;
    double planned_cost_;
    double spent_ = 0;
    Trace trace_;
};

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

} // namespace

StepPlan plan_steps(Index states, Index vectors, Index steps) {
    constexpr Index most_plain_steps = 64;
    StepPlan plan{0, steps};
    if (steps <= most_plain_steps || !powers_fit_in_memory(states))
        return plan;
    const double steps_per_squaring = squaring_cost(states) / step_cost(states, vectors);
    while (plan.last_steps > 1 && static_cast<double>(plan.last_steps) > 2 * steps_per_squaring) {
        plan.last_steps /= 2;
        ++plan.squarings;
    }
    return plan;
}

Trace step(const Context &context, const Resident<Transitions> &chain, std::span<double> vectors,
           Index steps) {
    if (steps == 0 || vectors.empty())
        return {};
    const Index states = chain.value.states();
    const StepPlan plan = plan_steps(states, std::ssize(vectors) / states, steps);
    Context chosen = context;
    if (chosen.precision == Precision::float32 &&
        (plan.squarings > 0 || !memory_suits_float32(chain.value, steps)))
        chosen.precision = Precision::float64;

    const auto totals = normalise_rows(vectors, states);
    Stepper stepper(chosen, states, vectors, plan);
    std::unique_ptr<const Power> power;
    const auto *matrix = &chain;
    for (Index squaring = 0; squaring < plan.squarings && steps > 1; ++squaring) {
        stepper.advance(*matrix, steps % 2);
        power = std::make_unique<Power>(stepper.square(*matrix), states, chain.value.workers());
        matrix = &power->matrix;
        steps = rows_agree(power->values, states) ? 1 : steps / 2;
    }
    stepper.advance(*matrix, steps);
    for (Index row = 0; row < std::ssize(totals); ++row)
        scale(vectors.subspan(row * states, states), totals[row]);
    return stepper.trace();
}

} // namespace markov
