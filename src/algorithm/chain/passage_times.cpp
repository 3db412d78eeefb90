// Watching a chain only while it is in some of its states leaves the times among them unchanged, if
// each step counts for the mean time that it hides. So each half of the states is solved by itself,
// and the other half's times to it follow. The work is cubic, and nothing is subtracted.
#include "algorithm/chain/passage_times.hpp"

#include "algorithm/chain/dense_factors.hpp"
#include "algorithm/chain/structure.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace markov {
namespace {

/// The probabilities of a step between some states, and a last column with its mean duration.
template <class Number>
using Steps = MatrixView<const Number>;

struct Range {
    Index first;
    Index count;
};

template <class Number>
Matrix<Number> steps_between(Steps<Number> steps, Range from, Range to) {
    Matrix<Number> result(from.count, to.count + 1);
    const auto rows = steps.row_range(from.first, from.count);
    copy_matrix(rows.column_range(to.first, to.count), result.view());
    copy_matrix(rows.column_range(steps.rows, 1), result.view().column_range(to.count, 1));
    return result;
}

/// From each hidden state, where it first enters the watched ones; and last, the mean time to that.
template <class Number>
Matrix<Number> find_arrivals(const Context &context, Steps<Number> steps, Range hidden,
                             Range watched) {
    Matrix<Number> arrivals = steps_between(steps, hidden, watched);
    Matrix<Number> factors(hidden.count, hidden.count + 1);
    copy_matrix(steps.block(hidden.first, hidden.first, hidden.count, hidden.count),
                factors.view());
    for (Index from = 0; from < hidden.count; ++from)
        for (Index to = 0; to < watched.count; ++to)
            factors.view()(from, hidden.count) += arrivals.view()(from, to);
    factor_dense(context, factors.view());
    solve_rewards<Number>(context, factors.view(), arrivals.view());
    return arrivals;
}

/// Fills the hidden states' rows of `times`, whose columns are the watched states.
template <class Number>
void extend_times(const Context &context, MatrixView<Number> arrivals, Range hidden, Range watched,
                  MatrixView<Number> times) {
    const auto target = times.row_range(hidden.first, hidden.count);
    for (Index from = 0; from < hidden.count; ++from)
        std::fill_n(&target(from, 0), watched.count, arrivals(from, watched.count));
    add_product(context, target, arrivals.column_range(0, watched.count),
                times.row_range(watched.first, watched.count));
}

/// For an irreducible chain. `times` begins as zeros.
template <class Number>
void solve_by_halves(const Context &context, Steps<Number> steps, MatrixView<Number> times) {
    if (steps.rows == 1)
        return;
    const Range lower{0, steps.rows / 2};
    const Range upper{lower.count, steps.rows - lower.count};
    for (const auto &[watched, hidden] : {std::pair(lower, upper), std::pair(upper, lower)}) {
        Matrix<Number> arrivals = find_arrivals(context, steps, hidden, watched);
        Matrix<Number> seen = steps_between(steps, watched, watched);
        add_product(context, seen.view(),
                    steps.block(watched.first, hidden.first, watched.count, hidden.count),
                    arrivals.view());
        const auto columns = times.column_range(watched.first, watched.count);
        solve_by_halves<Number>(context, seen.view(),
                                columns.row_range(watched.first, watched.count));
        extend_times(context, arrivals.view(), hidden, watched, columns);
    }
}

template <class Number>
Matrix<Number> solve_in(const Context &context, Steps<Number> steps, Index targets) {
    const Range closed{0, targets};
    const Range others{targets, steps.rows - targets};
    Matrix<Number> times(steps.rows, targets);
    if (others.count == 0) {
        solve_by_halves(context, steps, times.view());
        return times;
    }
    solve_by_halves<Number>(context, steps_between(steps, closed, closed).view(),
                            times.view().row_range(0, targets));
    extend_times(context, find_arrivals(context, steps, others, closed).view(), others, closed,
                 times.view());
    return times;
}

template <class To, class From>
Matrix<To> converted(MatrixView<const From> source) {
    Matrix<To> result(source.rows, source.columns);
    std::transform(source.data, source.data + source.rows * source.columns, result.view().data,
                   [](From value) { return static_cast<To>(value); });
    return result;
}

/// The times to the first `targets` states, which are the one closed class.
Matrix<double> times_to_targets(const Context &context, Steps<double> steps, Index targets) {
    {
        Matrix<double> plain = solve_in(context, steps, targets);
        const double *const times = plain.view().data;
        if (std::all_of(times, times + steps.rows * targets,
                        [](double time) { return time < longest_plain_time; }))
            return plain;
    }
    return converted<double, WideNumber>(
        solve_in<WideNumber>(context, converted<WideNumber>(steps).view(), targets).view());
}

/// With `lumps_rest`, a further state stands for all the others, and leads back to each of these.
Matrix<double> read_steps(const Context &context, const Chain &chain,
                          const std::vector<Index> &states, bool lumps_rest) {
    const Index count = std::ssize(states);
    const Index size = count + (lumps_rest ? 1 : 0);
    Matrix<double> result(size, size + 1);
    const auto steps = result.view();
    std::vector<double> row(chain.states());
    for (Index from = 0; from < count; ++from) {
        chain.read_row(states[from], row.data());
        for (Index to = 0; to < count; ++to)
            steps(from, to) = std::exchange(row[states[to]], 0);
        if (lumps_rest) {
            steps(from, count) = std::accumulate(row.begin(), row.end(), 0.0);
            steps(count, from) = 1 / static_cast<double>(count);
        }
        context.progress.poll();
    }
    for (Index from = 0; from < size; ++from)
        steps(from, size) = 1;
    return result;
}

/// For each closed class, its states and then those that can end in no other.
std::vector<std::vector<Index>> find_basins(const Chain &chain) {
    const std::vector<Index> ends = sole_ends(chain);
    std::vector<std::vector<Index>> basins(chain.classes().closed_count());
    for (const Index group : chain.classes().downstream_first())
        if (ends[group] != several_ends)
            std::ranges::copy(real_members(chain, group), std::back_inserter(basins[ends[group]]));
    return basins;
}

/// The pairs of states such that every path from the first to the last state passes the second.
std::vector<std::pair<std::int32_t, std::int32_t>> unavoidable_pairs(const Context &context,
                                                                     Steps<double> steps) {
    using Word = std::uint64_t;
    constexpr Index bits = 64;
    const Index last = steps.rows - 1;
    const Index words = divide_up(last, bits);
    const auto bit = [](Index state) { return Word{1} << state % bits; };
    std::vector<Word> sources(steps.rows * words);
    for (Index from = 0; from < last; ++from)
        for (Index to = 0; to <= last; ++to)
            sources[to * words + from / bits] |= steps(from, to) > 0 ? bit(from) : 0;

    std::vector<std::pair<std::int32_t, std::int32_t>> pairs;
    for (Index avoided = 0; avoided < last; ++avoided) {
        std::vector<Word> escapes(words);
        escapes[avoided / bits] = bit(avoided);
        std::vector<Index> queue{last};
        for (Index next = 0; next < std::ssize(queue) && std::ssize(queue) < last; ++next)
            for (Index word = 0; word < words; ++word) {
                Word fresh = sources[queue[next] * words + word] & ~escapes[word];
                for (escapes[word] |= fresh; fresh != 0; fresh &= fresh - 1)
                    queue.push_back(word * bits + std::countr_zero(fresh));
            }
        for (Index from = 0; from < last; ++from)
            if ((escapes[from / bits] & bit(from)) == 0)
                pairs.emplace_back(from, avoided);
        context.progress.poll();
    }
    return pairs;
}

/// Where a transient state is certain to be reached, no closed class is entered first. So the time
/// is the same in an irreducible chain whose closed classes lead back.
void fill_transient_times(const Context &context, const Chain &chain,
                          const std::vector<Index> &transient, MatrixView<double> times) {
    const Matrix<double> steps = read_steps(context, chain, transient, true);
    const auto pairs = unavoidable_pairs(context, steps.view());
    if (pairs.empty())
        return;
    const Matrix<double> found = times_to_targets(context, steps.view(), steps.view().rows);
    for (const auto &[from, to] : pairs)
        times(transient[from], transient[to]) = found.view()(from, to);
}

} // namespace

Matrix<double> passage_times(const Context &context, const Chain &chain) {
    const Index states = chain.states();
    const Classes &classes = chain.classes();
    std::vector<Index> transient;
    std::vector<Index> sizes(classes.closed_count());
    for (Index state = 0; state < states; ++state)
        if (classes.is_recurrent(state))
            ++sizes[classes.class_of(state)];
        else
            transient.push_back(state);
    // Only the factors count as work, and those of all the halves come to a third of the whole's.
    double work = dense_multiply_adds(static_cast<double>(transient.size()));
    for (const Index size : sizes)
        work += dense_multiply_adds(static_cast<double>(size)) / 3;
    context.progress.expect_work(work);

    Matrix<double> result(states, states);
    const auto times = result.view();
    std::fill_n(times.data, states * states, infinity);
    const auto basins = find_basins(chain);
    for (Index group = 0; group < classes.closed_count(); ++group) {
        const std::vector<Index> &basin = basins[group];
        const Matrix<double> found = times_to_targets(
            context, read_steps(context, chain, basin, false).view(), sizes[group]);
        for (Index from = 0; from < std::ssize(basin); ++from)
            for (Index to = 0; to < sizes[group]; ++to)
                times(basin[from], basin[to]) = found.view()(from, to);
    }
    fill_transient_times(context, chain, transient, times);
    for (const Index state : transient)
        times(state, state) = 0;
    return result;
}

} // namespace markov
