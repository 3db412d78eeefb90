#include "algorithm/fit/census.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Each rank's `own`, of which all have equally many, one rank after another.
template <class Record, class Own>
std::vector<Record> gather_records(const Executor &executor, const Own &own) {
    static_assert(std::is_trivially_copyable_v<Record> && sizeof(Record) % sizeof(double) == 0);
    constexpr std::size_t width = sizeof(Record) / sizeof(double);
    std::vector<double> numbers;
    std::vector<Record> records;
    executor.together([&] {
        records = own();
        numbers.resize(records.size() * width);
        std::memcpy(numbers.data(), records.data(), numbers.size() * sizeof(double));
        records.resize(records.size() * executor.ranks());
    });
    numbers = executor.gather(numbers);
    std::memcpy(static_cast<void *>(records.data()), numbers.data(),
                numbers.size() * sizeof(double));
    return records;
}

/// One rank's values of one column. `spread` is their variance, or for a covariate its scale.
struct Part {
    double count = 0;
    double mean = 0;
    double spread = 0;
    double least = infinity;
    double most = -infinity;
    double least_positive = infinity;
    double is_integral = 1;
};

/// The columns, and then the covariates.
std::vector<Part> parts_of(const Data &share, bool needs_column_ranges) {
    std::vector<Part> parts;
    const Data::Range &range = share.range();
    for (Index column = 0; column < share.columns(); ++column) {
        Index count = range.has_missing ? 0 : share.rows();
        for (Index sequence = 0; range.has_missing && sequence < share.sequences(); ++sequence)
            count += share.observed_counts()[sequence * share.columns() + column];
        const Data::ColumnRange own = needs_column_ranges
                                          ? share.column_ranges()[column]
                                          : Data::ColumnRange{range.least, range.most};
        parts.push_back({static_cast<double>(count), share.moments().means[column],
                         share.moments().variances[column], own.least, own.most, own.least_positive,
                         own.is_integral ? 1.0 : 0.0});
    }
    Index governing = 0;
    for (Index sequence = 0; sequence < share.sequences(); ++sequence)
        governing += std::max<Index>(share.length(sequence) - 1, 0);
    for (const Covariates::Summary &summary : share.covariates().summaries())
        parts.push_back({static_cast<double>(governing), summary.mean, summary.scale, summary.least,
                         summary.most});
    return parts;
}

/// Takes `spread` for a variance. Equal means stay exact, so a constant column stays constant.
Part merged(const std::vector<Part> &parts) {
    Part whole;
    for (const Part &part : parts) {
        const double gap = part.mean - whole.mean;
        const double share = part.count / (whole.count + part.count);
        whole = {whole.count + part.count,
                 whole.mean + share * gap,
                 (1 - share) * whole.spread + share * part.spread + (1 - share) * share * gap * gap,
                 std::min(whole.least, part.least),
                 std::max(whole.most, part.most),
                 std::min(whole.least_positive, part.least_positive),
                 std::min(whole.is_integral, part.is_integral)};
    }
    return whole;
}

/// Works in units of the range, since the square of a covariate may overflow.
Covariates::Summary merged_summary(std::vector<Part> parts) {
    if (parts.empty())
        return {};
    const Part ends = merged(parts);
    const double range = ends.most - ends.least;
    if (range < 1e-300)
        return {ends.least, ends.most, ends.least, 0};
    for (Part &part : parts) {
        part.mean = (part.mean - ends.least) / range;
        part.spread = part.spread > 0 ? std::pow(1 / part.spread / range, 2) : 0;
    }
    const Part whole = merged(parts);
    return {ends.least, ends.most, ends.least + whole.mean * range,
            1 / (range * std::sqrt(whole.spread))};
}

} // namespace

Census take_census(const Executor &executor, const Data &share) {
    const KnownStates &known = share.known();
    const Census own{share.rows(),
                     0,
                     share.columns(),
                     share.covariates().columns(),
                     known.least_states(),
                     !known.empty(),
                     !known.empty() && std::ssize(known.packed()) > share.rows(),
                     known.is_complete()};
    const auto all = gather_records<Census>(executor, [&] { return std::vector{own}; });
    const auto first = std::ranges::find_if(all, [](const Census &one) { return one.rows > 0; });
    if (first == all.end())
        return all.front();
    Census census = *first;
    census.rows = 0;
    for (Index rank = 0; rank < executor.ranks(); ++rank) {
        const Census &other = all[rank];
        census.rows_before += rank < executor.rank() ? other.rows : 0;
        if (other.rows == 0)
            continue;
        const auto require_same = [&](Index Census::*count, std::string_view what) {
            if (other.*count != census.*count)
                reject("rank ", rank, ": observations has ", other.*count, " ", what,
                       ", but on rank ", first - all.begin(), " it has ", census.*count);
        };
        require_same(&Census::columns, "columns");
        require_same(&Census::covariates, "covariates");
        census.rows += other.rows;
        census.least_states = std::max(census.least_states, other.least_states);
        census.has_known_states = census.has_known_states || other.has_known_states;
        census.has_sets = census.has_sets || other.has_sets;
        census.is_labelled = census.is_labelled && other.is_labelled;
    }
    return census;
}

Data::Whole whole_of(const Executor &executor, const Data &share, bool needs_column_ranges) {
    const auto all =
        gather_records<Part>(executor, [&] { return parts_of(share, needs_column_ranges); });
    const Index width = share.columns() + share.covariates().columns();
    Data::Whole whole;
    executor.together([&] {
        for (Index column = 0; column < width; ++column) {
            std::vector<Part> parts;
            for (Index rank = 0; rank < executor.ranks(); ++rank)
                if (all[rank * width + column].count > 0)
                    parts.push_back(all[rank * width + column]);
            if (column >= share.columns()) {
                whole.covariates.push_back(merged_summary(std::move(parts)));
                continue;
            }
            const Part part = merged(parts);
            whole.least = std::min(whole.least, part.least);
            whole.most = std::max(whole.most, part.most);
            whole.means.push_back(part.mean);
            whole.variances.push_back(part.spread);
            if (needs_column_ranges)
                whole.column_ranges.push_back(
                    {part.least, part.most, part.least_positive, part.is_integral != 0});
        }
    });
    return whole;
}

} // namespace markov
