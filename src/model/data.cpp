#include "model/data.hpp"

#include "base/special.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

/// Calls visit(row, column, value) for the values of some rows that are not missing.
template <class Visit>
void for_each_observed(const Data &data, Index begin, Index end, const Visit &visit) {
    const ArrayView &values = data.values();
    visit_type(values.type(), [&]<class T>(T) {
        for (Index row = begin; row < end; ++row)
            for (Index column = 0; column < data.columns(); ++column) {
                const auto value =
                    static_cast<double>(load_element<T>(values.address(row, column)));
                if (!std::isnan(value) && value != data.missing_code())
                    visit(row, column, value);
            }
    });
}

/// The common case. Every call on plain arrays pays for it, so it is written to be vectorised.
template <class T>
Data::Range packed_range(const std::byte *bytes, Index count) {
    constexpr Index most_slots = 64;
    const Index width = count < 8 * most_slots ? std::min<Index>(count, 8) : most_slots;
    std::array<T, most_slots> least;
    std::array<T, most_slots> most;
    std::array<T, most_slots> missing;
    using Limits = std::numeric_limits<T>;
    std::fill_n(least.begin(), width, Limits::has_infinity ? Limits::infinity() : Limits::max());
    std::fill_n(most.begin(), width, Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
    std::fill_n(missing.begin(), width, 0);
    for (Index begin = 0; begin < count; begin += width)
        for (Index slot = 0; slot < std::min(width, count - begin); ++slot) {
            const T value = load_element<T>(bytes + (begin + slot) * sizeof(T));
            least[slot] = value < least[slot] ? value : least[slot];
            most[slot] = value > most[slot] ? value : most[slot];
            missing[slot] = std::isnan(value) ? T{1} : missing[slot];
        }
    const auto used = [width](const auto &slots) { return std::span(slots).first(width); };
    return {static_cast<double>(std::ranges::min(used(least))),
            static_cast<double>(std::ranges::max(used(most))),
            std::ranges::max(used(missing)) != 0};
}

Data::Range range_of(const Data &data, Index begin, Index end) {
    const ArrayView &values = data.values();
    const Index count = (end - begin) * data.columns();
    if (values.is_packed() && std::isnan(data.missing_code()) && count > 0)
        return visit_type(values.type(), [&]<class T>(T) {
            return packed_range<T>(values.address(begin), count);
        });
    Data::Range range;
    Index observed = 0;
    for_each_observed(data, begin, end, [&](Index, Index, double value) {
        range.least = std::min(range.least, value);
        range.most = std::max(range.most, value);
        ++observed;
    });
    range.has_missing = observed < count;
    return range;
}

/// Some values' mean, and their sum of squares about it.
struct Scatter {
    double count = 0;
    double mean = 0;
    double squares = 0;

    void merge(const Scatter &other) {
        if (other.count == 0)
            return;
        const double gap = other.mean - mean;
        const double share = other.count / (count + other.count);
        squares += other.squares + count * share * gap * gap;
        mean += share * gap;
        count += other.count;
    }
};

/// Sums about the first value stay accurate far from zero, and are exact for constant data.
Scatter scatter_of(const Data &data, Index column, Index begin, Index end) {
    return visit_type(data.values().type(), [&]<class T>(T) {
        double count = 0;
        double origin = 0;
        double sum = 0;
        double squares = 0;
        for (Index row = begin; row < end; ++row) {
            const auto value =
                static_cast<double>(load_element<T>(data.values().address(row, column)));
            if (std::isnan(value) || value == data.missing_code())
                continue;
            if (++count == 1)
                origin = value;
            sum += value - origin;
            squares += (value - origin) * (value - origin);
        }
        return count > 0 ? Scatter{count, origin + sum / count, squares - sum * (sum / count)}
                         : Scatter{};
    });
}

} // namespace

std::vector<Index> sequence_starts(const Index *lengths, Index sequences, Index rows) {
    if (sequences < 0 || (lengths == nullptr && sequences > 1))
        reject("sequences is ", sequences, lengths == nullptr ? ", but lengths is NULL" : "");
    if (lengths == nullptr)
        return {0, rows};
    std::vector<Index> starts{0};
    for (Index sequence = 0; sequence < sequences; ++sequence) {
        const Index left = rows - starts.back();
        if (lengths[sequence] < 0 || lengths[sequence] > left)
            reject("lengths[", sequence, "] is ", lengths[sequence], ", but must be from 0 to ",
                   left, ", which is what is left of the ", rows, " rows");
        starts.push_back(starts.back() + lengths[sequence]);
    }
    if (starts.back() != rows)
        reject("lengths add up to ", starts.back(), ", but there are ", rows, " rows");
    return starts;
}

Data::Data(const ArrayView &values, std::vector<Index> starts, std::optional<double> missing_code,
           bool borrow, Workers workers, Covariates covariates, KnownStates known)
    : workers_(std::move(workers)), values_(values, borrow, workers_), starts_(std::move(starts)),
      missing_code_(missing_code.value_or(not_a_number)), covariates_(std::move(covariates)),
      known_(std::move(known)) {
    for (Index sequence = 0; sequence < sequences(); ++sequence)
        longest_ = std::max(longest_, length(sequence));
}

Data::Data(const Data &share, const Whole &whole)
    : Data(share.values(), share.starts_, share.missing_code_, true, share.workers_,
           share.covariates_.with_summaries(whole.covariates), share.known_) {
    range_.get([&] { return Range{whole.least, whole.most, share.range().has_missing}; });
    moments_.get([&] {
        return Moments{whole.means, whole.variances, share.moments().observed_rows};
    });
    if (!whole.column_ranges.empty())
        column_ranges_.get([&] { return whole.column_ranges; });
}

const Data::Range &Data::range() const {
    return range_.get([this] {
        Range whole;
        std::mutex mutex;
        workers_.for_each_block(rows(), columns(), [&](Index begin, Index end) {
            const Range part = range_of(*this, begin, end);
            const std::lock_guard lock(mutex);
            // Adding zero turns -0 into 0, so that the order of the parts does not show.
            whole = {std::min(whole.least, part.least + 0.0), std::max(whole.most, part.most + 0.0),
                     whole.has_missing || part.has_missing};
        });
        return whole;
    });
}

const std::vector<Data::ColumnRange> &Data::column_ranges() const {
    return column_ranges_.get([this] {
        const auto merge = [](ColumnRange &range, const ColumnRange &part) {
            range = {std::min(range.least, part.least), std::max(range.most, part.most),
                     std::min(range.least_positive, part.least_positive),
                     range.is_integral && part.is_integral};
        };
        std::vector<ColumnRange> whole(columns());
        std::mutex mutex;
        workers_.for_each_block(rows(), columns(), [&](Index begin, Index end) {
            std::vector<ColumnRange> parts(columns());
            for_each_observed(*this, begin, end, [&](Index, Index column, double value) {
                merge(parts[column],
                      {value, value, value > 0 ? value : infinity, value == std::rint(value)});
            });
            const std::lock_guard lock(mutex);
            for (Index column = 0; column < columns(); ++column)
                merge(whole[column], parts[column]);
        });
        return whole;
    });
}

bool Data::is_integral() const {
    return !values().holds_reals() || is_integral_.get([this] {
        std::atomic<bool> all_are = true;
        workers_.for_each_block(rows(), columns(), [&](Index begin, Index end) {
            bool integral = true;
            for_each_observed(*this, begin, end, [&](Index, Index, double value) {
                integral &= value == std::rint(value);
            });
            if (!integral)
                all_are = false;
        });
        return all_are.load();
    });
}

const Data::Moments &Data::moments() const {
    return moments_.get([this] {
        constexpr Index cached_rows = 256;
        const Index block_rows = Workers::block_rows(columns());
        std::vector<Scatter> blocks(divide_up(std::max<Index>(rows(), 1), block_rows) * columns());
        workers_.for_each_block(rows(), columns(), [&](Index first, Index end) {
            for (Index begin = first; begin < end; begin += cached_rows)
                for (Index column = 0; column < columns(); ++column)
                    blocks[first / block_rows * columns() + column].merge(
                        scatter_of(*this, column, begin, std::min(begin + cached_rows, end)));
        });
        std::vector<Scatter> scatters(columns());
        for (Index index = 0; index < std::ssize(blocks); ++index)
            scatters[index % columns()].merge(blocks[index]);
        Moments moments;
        for (const Scatter &scatter : scatters) {
            moments.means.push_back(scatter.mean);
            moments.variances.push_back(scatter.squares / std::max(scatter.count, 1.0));
        }
        moments.observed_rows = range().has_missing ? 0 : rows();
        Index latest_row = -1;
        for_each_observed(*this, moments.observed_rows, rows(), [&](Index row, Index, double) {
            moments.observed_rows += row != std::exchange(latest_row, row) ? 1 : 0;
        });
        return moments;
    });
}

const Patterns &Data::patterns() const {
    return patterns_.get([this] { return Patterns(*this); });
}

const std::vector<Index> &Data::observed_counts() const {
    return observed_counts_.get([this] {
        std::vector<Index> counts(sequences() * columns());
        for (Index sequence = 0; sequence < sequences(); ++sequence)
            for_each_observed(
                *this, start(sequence), start(sequence + 1),
                [&](Index, Index column, double) { ++counts[sequence * columns() + column]; });
        return counts;
    });
}

const std::vector<double> &Data::poisson_peaks() const {
    return poisson_peaks_.get([this] {
        std::vector<double> totals(sequences());
        const Index typical_size = values().size() / std::max<Index>(sequences(), 1);
        workers_.for_each_block(sequences(), typical_size, [&](Index first, Index end) {
            for (Index sequence = first; sequence < end; ++sequence) {
                CompensatedSum total;
                for_each_observed(
                    *this, start(sequence), start(sequence + 1),
                    [&](Index, Index, double count) { total.add(poisson_peak(count)); });
                totals[sequence] = total.value();
            }
        });
        return totals;
    });
}

void Data::reject_first(const std::function<bool(double)> &is_bad, std::string_view rule,
                        std::optional<Index> only_column) const {
    for (Index sequence = 0; sequence < sequences(); ++sequence)
        for (Index row = start(sequence); row < start(sequence + 1); ++row)
            for (Index column = 0; column < columns(); ++column)
                if (column == only_column.value_or(column) && is_bad(at(row, column)))
                    reject("observations[", row, "][", column, "] (sequence ", sequence, ", step ",
                           row - start(sequence), ") is ", values().at(row, column), ", but ",
                           rule);
    fail(MARKOV_ERROR_INVALID_ARGUMENT, "the observations changed during the call");
}

} // namespace markov
