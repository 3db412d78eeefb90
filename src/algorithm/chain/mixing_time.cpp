#include "algorithm/chain/mixing_time.hpp"

#include "algorithm/chain/stationary.hpp"
#include "algorithm/chain/weights.hpp"
#include "base/process.hpp"
#include "model/classes.hpp"

#include <deque>

namespace markov {
namespace {

using Rows = std::vector<double>;

/// The binary digits that a float64 count of steps can hold, and its highest.
constexpr int digits = std::numeric_limits<double>::digits;
constexpr int highest_level = std::numeric_limits<double>::max_exponent - 1;

/// The powers P^(2^level). Products of non-negative rows keep every entry accurate, however small.
class Powers {
public:
    Powers(const Context &context, const Chain &chain)
        : context_(context), chain_(chain), states_(chain.states()) {
        constexpr Index working_matrices = 6;
        constexpr Index most_kept_bytes = Index{1} << 30;
        const Index bytes = states_ * states_ * Index{sizeof(double)};
        if (bytes > physical_memory_bytes() / working_matrices)
            fail(MARKOV_ERROR_OUT_OF_MEMORY, "a mixing time needs ", working_matrices,
                 " dense matrices of ", states_, " x ", states_,
                 ", which is more memory than this machine has");
        most_kept_ = std::clamp<Index>(most_kept_bytes / bytes, 2, digits + 2);
        context_.precision = Precision::float64;
    }

    const Trace &trace() const { return trace_; }

    /// Valid until the next call. Only the latest are kept; an earlier one is worked out again.
    const Rows &at(int level) {
        for (; top_level_ > level && !kept_.empty(); --top_level_)
            kept_.pop_back();
        if (kept_.empty()) {
            Rows &rows = kept_.emplace_back(states_ * states_);
            for (Index from = 0; from < states_; ++from)
                chain_.read_row(from, &rows[from * states_]);
            top_level_ = 0;
        }
        for (; top_level_ < level; ++top_level_) {
            if (std::ssize(kept_) == most_kept_)
                kept_.pop_front();
            kept_.push_back(product(kept_.back(), kept_.back()));
        }
        return kept_.back();
    }

    /// Rows are normalised, or each squaring would double the error in their sums.
    Rows product(Rows rows, const Rows &power) {
        const Resident<Transitions> matrix(
            ArrayView(power.data(), MARKOV_FLOAT64, {states_, states_}, "a power"),
            Transitions::Reading{.borrow = true, .workers = chain_.links().value.workers()});
        trace_ = context_.backend.multiply(context_, matrix.value, matrix.copies, rows, 1);
        normalise_rows(rows, states_);
        context_.progress.poll();
        return rows;
    }

private:
    Context context_;
    const Chain &chain_;
    Index states_;
    Index most_kept_ = 0;
    std::deque<Rows> kept_;
    int top_level_ = 0;
    Trace trace_;
};

/// The rows that are further than `threshold` from `limit`. The others never will be again.
Rows unmixed_rows(const Rows &rows, std::span<const double> limit, double threshold) {
    Rows unmixed;
    for (auto row = rows.begin(); row != rows.end(); row += std::ssize(limit)) {
        CompensatedSum distance;
        for (Index to = 0; to < std::ssize(limit); ++to)
            distance.add(std::abs(row[to] - limit[to]));
        if (distance.value() / 2 > threshold)
            unmixed.insert(unmixed.end(), row, row + std::ssize(limit));
    }
    return unmixed;
}

} // namespace

MixingTime mixing_time(const Context &context, const Chain &chain, double threshold) {
    if (chain.classes().closed_count() > 1 || chain.classes().is_periodic())
        return {};
    Powers powers(context, chain);
    const std::vector<double> limit =
        stationary_distributions(context, chain, {MARKOV_CONVERGE_ELIMINATION}).values;
    // A distance that equals the threshold must not miss it by rounding.
    threshold *= 1 + 16 * std::numeric_limits<double>::epsilon();
    if (1 - std::ranges::min(limit) <= threshold)
        return {0};

    // Doubling finds the highest digit of the last step that is not mixed, and bisection the rest.
    Rows unmixed;
    int level = 0;
    for (;; ++level) {
        Rows further = unmixed_rows(powers.at(level), limit, threshold);
        if (further.empty())
            break;
        if (level == highest_level)
            return {infinity, powers.trace()};
        unmixed = std::move(further);
    }
    if (level == 0)
        return {1};
    double steps = std::ldexp(1.0, level - 1);
    const int lowest = std::max(level - digits, 0);
    for (int digit = level - 2; digit >= lowest; --digit) {
        Rows further = unmixed_rows(powers.product(unmixed, powers.at(digit)), limit, threshold);
        if (!further.empty()) {
            unmixed = std::move(further);
            steps += std::ldexp(1.0, digit);
        }
        context.progress.advance_to(1 - 0.5 * (digit - lowest) / (level - lowest));
    }
    return {steps + std::ldexp(1.0, lowest), powers.trace()};
}

} // namespace markov
