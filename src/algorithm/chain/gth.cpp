#include "algorithm/chain/gth.hpp"

#include "algorithm/chain/wide_number.hpp"

#include <Eigen/Core>

#include <numeric>

namespace markov {
namespace {

/// States eliminated together, and rows in a task. Neither depends on the threads.
constexpr Index panel_states = 64;
constexpr Index band_rows = 128;

/// Afterwards row k holds, right of the diagonal, where state k goes when it leaves for a later
/// state; and column k holds, below the diagonal, the later states' probabilities of entering k.
template <class Number>
class Elimination {
public:
    Elimination(const GthProblem &problem, ThreadPool &pool, Progress &progress)
        : rows_(problem.rows), columns_(problem.columns), last_(rows_ - 1),
          entries_(rows_ * columns_), leaving_(last_) {
        std::vector<double> values(columns_);
        for (Index from = 0; from < rows_; ++from) {
            problem.read_row(from, values);
            std::ranges::transform(values, row(from), [](double value) { return Number(value); });
            progress.poll();
        }
        for (Index first = 0; first < last_; first += panel_states) {
            const Index end = std::min(first + panel_states, last_);
            eliminate_panel(first, end);
            pool.run(divide_up(rows_ - end, band_rows), progress, [&](Index band) {
                const Index top = end + band * band_rows;
                update_band(top, std::min(top + band_rows, rows_), first, end, progress);
            });
            progress.add_work(gth_work(rows_ - first, columns_ - first) -
                              gth_work(rows_ - end, columns_ - end));
        }
    }

    /// Underflow changes a probability by less than 1e-300, and a result by at most that times the
    /// mean time to leave the eliminated states. The same time bounds the back-substitution.
    bool is_within_range() const {
        constexpr double longest_time = 1e200;
        std::vector<double> times(columns_);
        for (Index k = 0; k < last_; ++k)
            times[k] = (1 + dot(row(k), times, 0, k)) / leaving_[k];
        for (Index k = last_ - 1; k >= 0; --k)
            times[k] += dot(row(k), times, k + 1, last_);
        return std::ranges::all_of(times, [](double time) { return time < longest_time; });
    }

    std::vector<double> stationary() const {
        std::vector<Number> visits(rows_);
        visits[last_] = Number(1);
        for (Index k = last_; k > 0; --k) {
            add_multiple(visits.data(), visits[k], row(k), 0, k);
            visits[k - 1] = visits[k - 1] / leaving_[k - 1];
        }
        return shares(visits);
    }

    std::vector<double> absorption() const {
        return shares({row(last_) + last_, row(last_) + columns_});
    }

private:
    Number *row(Index index) { return &entries_[index * columns_]; }
    const Number *row(Index index) const { return &entries_[index * columns_]; }

    static Number sum(std::span<const Number> values) {
        Number total{};
        for (const Number value : values)
            total += value;
        return total;
    }

    static double dot(const double *a, const std::vector<double> &b, Index first, Index end) {
        return std::inner_product(a + first, a + end, b.begin() + first, 0.0);
    }

    static std::vector<double> shares(std::span<const Number> values) {
        const Number total = sum(values);
        std::vector<double> result(values.size());
        std::ranges::transform(values, result.begin(),
                               [&](Number value) { return static_cast<double>(value / total); });
        return result;
    }

    static void add_multiple(Number *target, Number factor, const Number *source, Index first,
                             Index end) {
        if (static_cast<bool>(factor))
            for (Index column = first; column < end; ++column)
                target[column] += factor * source[column];
    }

    /// Sends on what row `from` gives to the states `first` to `end`, in columns up to `limit`.
    void bypass(Index from, Index first, Index end, Index limit) {
        for (Index k = first; k < end; ++k)
            add_multiple(row(from), row(from)[k], row(k), k + 1, limit);
    }

    void eliminate_panel(Index first, Index end) {
        for (Index k = first; k < end; ++k) {
            bypass(k, first, k, columns_);
            const std::span<Number> onward(row(k) + k + 1, row(k) + columns_);
            const Number leaving = leaving_[k] = sum(onward);
            if (static_cast<bool>(leaving))
                for (Number &probability : onward)
                    probability = probability / leaving;
        }
    }

    void update_band(Index top, Index bottom, Index first, Index end, Progress &progress) {
        constexpr bool has_product = std::is_same_v<Number, double>;
        for (Index from = top; from < bottom; ++from)
            bypass(from, first, end, has_product ? end : columns_);
        if constexpr (has_product) {
            Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> all(
                entries_.data(), rows_, columns_);
            const auto entering = all.block(top, first, bottom - top, end - first);
            if (!entering.isZero(0))
                all.block(top, end, bottom - top, columns_ - end).noalias() +=
                    entering * all.block(first, end, end - first, columns_ - end);
        }
        progress.poll();
    }

    Index rows_;
    Index columns_;
    Index last_;
    std::vector<Number> entries_;
    /// Each eliminated state's probability of leaving for a later one.
    std::vector<Number> leaving_;
};

/// Tries float64, which is many times faster, and rescales every value only if it must.
template <class Read>
std::vector<double> solve(const GthProblem &problem, ThreadPool &pool, Progress &progress,
                          const Read &read) {
    if (const Elimination<double> plain(problem, pool, progress); plain.is_within_range())
        return read(plain);
    return read(Elimination<WideNumber>(problem, pool, progress));
}

} // namespace

Index gth_work(Index rows, Index columns) {
    return rows * rows * (3 * columns - rows) / 6;
}

std::vector<double> gth_stationary(const GthProblem &problem, ThreadPool &pool,
                                   Progress &progress) {
    return solve(problem, pool, progress, [](const auto &done) { return done.stationary(); });
}

std::vector<double> gth_absorption(const GthProblem &problem, ThreadPool &pool,
                                   Progress &progress) {
    return solve(problem, pool, progress, [](const auto &done) { return done.absorption(); });
}

} // namespace markov
