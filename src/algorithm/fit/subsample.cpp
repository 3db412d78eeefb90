#include "algorithm/fit/subsample.hpp"

#include "algorithm/fit/fingerprint.hpp"

#include <algorithm>
#include <set>

namespace markov {
namespace {

constexpr Index most_extreme_windows = 8;

/// The first row and the end, among the rows of all ranks.
using Window = std::pair<Index, Index>;

/// Rows that a rank puts forward for windows, each as a key and then the row.
using Nominations = std::vector<double>;

Index extreme_windows(const Census &census) {
    return std::min(2 * census.columns, most_extreme_windows);
}

/// The least and the greatest value of each of the first columns. The greatest is negated, so that
/// the least key wins.
Nominations nominate_extremes(const Census &census, const Data &share) {
    Nominations own(2 * extreme_windows(census));
    for (Index column = 0; column < extreme_windows(census) / 2; ++column) {
        double *least = &own[4 * column];
        double *most = least + 2;
        least[0] = most[0] = infinity;
        for (Index row = 0; row < share.rows(); ++row) {
            const double value = share.at(row, column);
            for (const auto &[best, key] : {std::pair(least, value), std::pair(most, -value)})
                if (key < best[0]) {
                    best[0] = key;
                    best[1] = static_cast<double>(census.rows_before + row);
                }
        }
    }
    return own;
}

std::vector<Index> extreme_rows(const Census &census, const Nominations &all) {
    const Index windows = extreme_windows(census);
    std::vector<Index> rows;
    for (Index window = 0; window < windows; ++window) {
        Index best = 2 * window;
        for (Index at = best; at < std::ssize(all); at += 2 * windows)
            best = all[at] < all[best] ? at : best;
        rows.push_back(static_cast<Index>(all[best + 1]));
    }
    return rows;
}

/// The first row with each label or set of states, without which a start could swap the states. The
/// keys are fingerprints, padded with -1.
Nominations nominate_known(const Census &census, const Data &share) {
    Nominations own;
    std::set<Index> rules{KnownStates::unknown};
    const Index end = share.known().empty() ? 0 : share.rows();
    for (Index row = 0; row < end && std::ssize(own) < 2 * even_windows; ++row)
        if (rules.insert(share.known().label(row)).second)
            own.insert(own.end(), {fingerprint_of_row(share.known(), row).number(),
                                   static_cast<double>(census.rows_before + row)});
    own.resize(2 * even_windows, -1);
    return own;
}

std::vector<Index> known_rows(const Nominations &all) {
    std::vector<Index> rows;
    std::set<double> seen{-1};
    for (std::size_t at = 0; at < all.size() && std::ssize(rows) < even_windows; at += 2)
        if (seen.insert(all[at]).second)
            rows.push_back(static_cast<Index>(all[at + 1]));
    return rows;
}

/// In order of their first rows. They may overlap, and reach beyond the data.
std::vector<Window> choose_windows(const Census &census, const Nominations &extremes,
                                   const Nominations &known, Index rows, std::uint64_t seed) {
    if (rows == census.rows)
        return {{0, rows}};
    const Index length = std::max<Index>(rows / even_windows, 1);
    const Index spacing = census.rows / even_windows;
    Random random(seed, Purpose::fit_start, 0, 3);
    std::vector<Window> windows;
    for (Index window = 0; window < even_windows; ++window) {
        const Index begin = window * spacing + random.below(spacing - length + 1);
        windows.emplace_back(begin, begin + length);
    }
    for (const auto &telling : {extreme_rows(census, extremes), known_rows(known)})
        for (const Index row : telling)
            windows.emplace_back(row - length / 4, row + length / 4 + 1);
    std::ranges::sort(windows);
    return windows;
}

/// A row travels as a record: whether it begins a sequence, its label, and then these.
struct RecordWidths {
    explicit RecordWidths(const Census &census)
        : values(census.columns), covariates(census.covariates),
          allowed(census.has_sets ? census.least_states : 0) {}

    Index total() const { return 2 + values + covariates + allowed; }

    Index values;
    Index covariates;
    Index allowed;
};

std::vector<double> records_of(const Census &census, const Data &share,
                               const std::vector<Window> &windows) {
    const RecordWidths widths(census);
    std::vector<double> records;
    Index row = 0;
    Index sequence = 0;
    for (const Window &window : windows) {
        const Index begin = window.first - census.rows_before;
        const Index end = std::min(window.second - census.rows_before, share.rows());
        bool is_break = begin > row || records.empty();
        for (row = std::max(row, begin); row < end; ++row, is_break = false) {
            for (; share.start(sequence + 1) <= row; ++sequence)
                is_break = true;
            records.push_back(is_break ? 1 : 0);
            records.push_back(static_cast<double>(std::max<Index>(share.known().label(row), -1)));
            for (Index column = 0; column < widths.values; ++column)
                records.push_back(share.at(row, column));
            for (Index column = 0; column < widths.covariates; ++column)
                records.push_back(share.covariates().row(row)[column]);
            for (Index state = 0; state < widths.allowed; ++state)
                records.push_back(share.known().allows(row, state) ? 1 : 0);
        }
    }
    return records;
}

std::unique_ptr<Resident<Data>> data_of(const Census &census, std::vector<std::byte> records) {
    const RecordWidths widths(census);
    constexpr Index bytes = sizeof(double);
    const Index rows = std::ssize(records) / (widths.total() * bytes);
    std::byte *next = records.data();
    const auto take = [&](Index columns, std::string_view name) {
        const markov_array array{
            next, MARKOV_FLOAT64, 2, {rows, columns}, {widths.total() * bytes, bytes}};
        next += columns * bytes;
        return ArrayView(&array, name);
    };
    const ArrayView breaks = take(1, "breaks");
    const ArrayView labels = take(1, "labels");
    const ArrayView values = take(widths.values, "observations");
    const ArrayView covariates = take(widths.covariates, "covariates");
    const ArrayView allowed = take(widths.allowed, "allowed");
    std::vector<Index> starts;
    for (Index row = 0; row <= rows; ++row)
        if (row == rows || breaks.at(row) != 0)
            starts.push_back(row);
    return std::make_unique<Resident<Data>>(
        values, starts, std::nullopt, false, Workers(),
        widths.covariates > 0 ? Covariates(covariates, starts) : Covariates(),
        KnownStates(census.has_known_states ? &labels : nullptr,
                    census.has_sets ? &allowed : nullptr, rows));
}

} // namespace

std::unique_ptr<Resident<Data>> subsample(const Executor &executor, const Census &census,
                                          const Data &share, Index rows, std::uint64_t seed) {
    Nominations extremes;
    Nominations known;
    if (rows < census.rows) {
        executor.together([&] {
            extremes = nominate_extremes(census, share);
            known = nominate_known(census, share);
        });
        extremes = executor.gather(extremes);
        known = executor.gather(known);
    }
    std::vector<double> records;
    std::vector<Index> bytes;
    executor.together([&] {
        records = records_of(census, share, choose_windows(census, extremes, known, rows, seed));
        bytes.resize(executor.ranks());
        bytes.front() = std::ssize(records) * Index{sizeof(double)};
    });
    auto received = executor.exchange(std::as_bytes(std::span(records)), bytes);
    return executor.rank() == 0 ? data_of(census, std::move(received)) : nullptr;
}

} // namespace markov
