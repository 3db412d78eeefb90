#include "model/loose_rows.hpp"

#include "base/process.hpp"
#include "model/checked_vectors.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace markov {
namespace {

/// States are numbered in 32 bits, and a few numbers are kept for the hubs of jumps.
constexpr Index most_states = std::numeric_limits<std::int32_t>::max() - 1023;

void require_same_length(const ArrayView &array, const ArrayView &other) {
    require_vector(array);
    if (array.size() != other.size())
        reject(array.name(), " has ", array.size(), " entries, but ", other.name(), " has ",
               other.size());
}

std::vector<double> read_values(const ArrayView &source, std::string_view what,
                                const Workers &workers) {
    return read_checked<double>(
        source, [](double value) { return value >= 0 && value < infinity; },
        text(what, " must be finite and not negative"), workers);
}

/// Leaves the distinct entries at the front, and returns how many there are.
Index merge_repeats(std::span<std::int32_t> targets, std::span<double> values,
                    std::vector<std::pair<std::int32_t, double>> &scratch) {
    if (std::ranges::adjacent_find(targets, std::greater_equal()) == targets.end())
        return std::ssize(targets);
    scratch.clear();
    for (std::size_t entry = 0; entry < targets.size(); ++entry)
        scratch.emplace_back(targets[entry], values[entry]);
    std::ranges::sort(scratch);
    Index kept = 0;
    for (const auto &[target, value] : scratch)
        if (kept > 0 && targets[kept - 1] == target) {
            values[kept - 1] += value;
        } else {
            targets[kept] = target;
            values[kept++] = value;
        }
    return kept;
}

Index mean_row_length(const LooseRows &rows) {
    return divide_up(rows.starts.back(), rows.states());
}

/// Keeps the first `lengths[from]` entries of each row, or a loop where the total is 0.
LooseRows close_gaps(const LooseRows &rows, std::span<const Index> lengths,
                     std::span<const double> totals, const Workers &workers) {
    LooseRows packed{std::vector<Index>(rows.starts.size()), {}, {}};
    std::partial_sum(lengths.begin(), lengths.end(), packed.starts.begin() + 1);
    packed.targets.resize(packed.starts.back());
    packed.values.resize(packed.starts.back());
    workers.for_each_block(rows.states(), mean_row_length(rows), [&](Index begin, Index end) {
        for (Index from = begin; from < end; ++from) {
            const Index first = packed.starts[from];
            if (totals[from] == 0) {
                packed.targets[first] = static_cast<std::int32_t>(from);
                packed.values[first] = 1;
                continue;
            }
            std::copy_n(&rows.targets[rows.starts[from]], lengths[from], &packed.targets[first]);
            std::copy_n(&rows.values[rows.starts[from]], lengths[from], &packed.values[first]);
        }
    });
    return packed;
}

} // namespace

void require_sparse_chain_states(Index states) {
    constexpr Index least_bytes_per_state = 64;
    if (states < 1 || states > most_states)
        reject("the chain would have ", states, " states, but must have from 1 to ", most_states);
    if (states > physical_memory_bytes() / least_bytes_per_state)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "a chain of ", states, " states does not fit in memory; ",
             "number the states from 0 without gaps");
}

LooseRows read_rows(const ArrayView &starts, const ArrayView &targets, const ArrayView &values,
                    const Workers &workers) {
    require_vector(targets);
    require_same_length(values, targets);
    if (starts.size() < 2)
        reject(starts.name(), " has ", starts.size(),
               " entries, so the chain has no states; it needs one for each state, and one more");
    const Index states = starts.size() - 1;
    require_sparse_chain_states(states);
    auto firsts = read_up_to<Index>(starts, targets.size(), workers);
    if (firsts.front() != 0)
        reject(starts.place(0), " is ", firsts.front(), ", but must be 0");
    if (firsts.back() != targets.size())
        reject(starts.place(states), " is ", firsts.back(), ", but must be ", targets.size(),
               ", the length of ", targets.name());
    if (const auto fall = std::ranges::is_sorted_until(firsts); fall != firsts.end())
        reject(starts.place(fall - firsts.begin()), " is ", *fall,
               ", but must not be less than the ", fall[-1], " before it");
    return {std::move(firsts), read_up_to<std::int32_t>(targets, states - 1, workers),
            read_values(values, "a probability", workers)};
}

LooseRows read_edges(Index states, const ArrayView &sources, const ArrayView &targets,
                     const std::optional<ArrayView> &weights, const Workers &workers) {
    require_vector(sources);
    require_same_length(targets, sources);
    if (weights)
        require_same_length(*weights, sources);
    if (states != 0)
        require_sparse_chain_states(states);
    else if (sources.size() == 0)
        reject("there are no edges, so the number of states must be given");
    const Index largest = (states != 0 ? states : most_states) - 1;
    const auto tails = read_up_to<std::int32_t>(sources, largest, workers);
    const auto heads = read_up_to<std::int32_t>(targets, largest, workers);
    const auto values =
        weights ? read_values(*weights, "a weight", workers) : std::vector<double>();
    if (states == 0) {
        states = Index{std::max(std::ranges::max(tails), std::ranges::max(heads))} + 1;
        require_sparse_chain_states(states);
    }

    LooseRows rows{std::vector<Index>(states + 1), std::vector<std::int32_t>(tails.size()),
                   std::vector<double>(tails.size(), 1)};
    for (const std::int32_t from : tails)
        ++rows.starts[from];
    std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
    // Filling each row from its end keeps the edges in order, and leaves its start behind.
    for (Index edge = std::ssize(tails) - 1; edge >= 0; --edge) {
        const Index entry = --rows.starts[tails[edge]];
        rows.targets[entry] = heads[edge];
        if (weights)
            rows.values[entry] = values[edge];
    }
    return rows;
}

std::vector<double> tidy(LooseRows &rows, const Workers &workers) {
    std::vector<Index> lengths(rows.states());
    std::vector<double> totals(rows.states());
    std::atomic<bool> has_gaps = false;
    workers.for_each_block(rows.states(), mean_row_length(rows), [&](Index begin, Index end) {
        std::vector<std::pair<std::int32_t, double>> scratch;
        for (Index from = begin; from < end; ++from) {
            const Index first = rows.starts[from];
            const Index given = rows.starts[from + 1] - first;
            const auto values = std::span(rows.values).subspan(first, given);
            CompensatedSum total;
            for (const double value : values)
                total.add(value);
            totals[from] = total.value();
            lengths[from] =
                totals[from] == 0
                    ? 1
                    : merge_repeats(std::span(rows.targets).subspan(first, given), values, scratch);
            if (totals[from] == 0 || lengths[from] != given)
                has_gaps = true;
        }
    });
    if (has_gaps)
        rows = close_gaps(rows, lengths, totals, workers);
    return totals;
}

} // namespace markov
