#include "model/distribution.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// A large matrix must be checked as fast as memory delivers it, so this is written to be
/// vectorised: each slot adds four entries at a time, and keeps what rounding loses (Knuth).
template <class T, class Stride>
RowSummary summarise(const std::byte *bytes, Stride stride, Index count) {
    constexpr Index slots = 8;
    constexpr Index block = 4 * slots;
    const auto entry = [&](Index index) { return load_element<T>(bytes + index * stride); };
    CompensatedSum total;
    double least = infinity;
    const Index whole = count - count % block;
    if (whole > 0) {
        std::array<double, slots> sums{};
        std::array<double, slots> lost{};
        std::array<T, slots> lows{};
        lows.fill(std::numeric_limits<T>::max());
        for (Index begin = 0; begin < whole; begin += block)
#pragma GCC unroll 1
            for (Index slot = 0; slot < slots; ++slot) {
                const T a = entry(begin + slot);
                const T b = entry(begin + slot + slots);
                const T c = entry(begin + slot + 2 * slots);
                const T d = entry(begin + slot + 3 * slots);
                const auto lower = [](T x, T y) { return x < y ? x : y; };
                lows[slot] = lower(lows[slot], lower(lower(a, b), lower(c, d)));
                const double term = (static_cast<double>(a) + static_cast<double>(b)) +
                                    (static_cast<double>(c) + static_cast<double>(d));
                const double next = sums[slot] + term;
                const double added = next - sums[slot];
                lost[slot] += (sums[slot] - (next - added)) + (term - added);
                sums[slot] = next;
            }
        for (Index slot = 0; slot < slots; ++slot) {
            total.add(sums[slot]);
            total.add(std::isfinite(sums[slot]) ? lost[slot] : 0);
            least = std::min(least, static_cast<double>(lows[slot]));
        }
    }
    for (Index index = whole; index < count; ++index) {
        total.add(static_cast<double>(entry(index)));
        least = std::min(least, static_cast<double>(entry(index)));
    }
    return {total.value(), least};
}

void require_probability(double value, const ArrayView &source, Index position) {
    if (!(value >= 0 && value < infinity))
        reject(source.place(position), " is ", value,
               ", but a probability must be finite and not negative");
}

void reject_bad_entry(const ArrayView &source, Index row, Index entries) {
    const std::vector<double> stacked =
        source.rank() > 2 ? source.read_all() : std::vector<double>();
    const Shape shape{source.size() / entries, entries};
    const ArrayView rows = stacked.empty() ? source.as_matrix(shape[0], entries)
                                           : ArrayView(stacked.data(), MARKOV_FLOAT64, shape, "");
    for (Index entry = 0; entry < entries; ++entry)
        require_probability(rows.at(row, entry), source, row * entries + entry);
}

/// place() names the distribution, if it is refused.
template <class Place>
double divisor_of(double total, double allowance, bool normalise, const Place &place) {
    if (!(normalise ? total > 0 && total < infinity : std::abs(total - 1) <= allowance))
        reject(place(), " sums to ", total, normalise ? ", so it cannot be normalised" : ", not 1");
    return std::abs(total - 1) <= 4 * epsilon ? 1 : total;
}

} // namespace

double rounding_allowance(const ArrayView &source, Index entries) {
    if (source.type() != MARKOV_FLOAT32)
        return 1e-6;
    return std::max(1e-5, 2.5e-7 * std::sqrt(static_cast<double>(entries)));
}

RowSummary summarise_row(const ArrayView &matrix, Index row) {
    return visit_type(matrix.type(), [&]<class T>(T) {
        constexpr std::integral_constant<Index, sizeof(T)> packed;
        return matrix.column_stride() == packed
                   ? summarise<T>(matrix.address(row), packed, matrix.columns())
                   : summarise<T>(matrix.address(row), matrix.column_stride(), matrix.columns());
    });
}

double distribution_divisor(const RowSummary &summary, const ArrayView &source, Index row,
                            Index entries, bool normalise) {
    const double total = summary.total;
    if (!(summary.least >= 0 && total < infinity))
        reject_bad_entry(source, row, entries);
    return divisor_of(total, rounding_allowance(source, entries), normalise, [&] {
        if (source.rank() == 3)
            return text(source.name(), "[", row / source.columns(), "][", row % source.columns(),
                        "]");
        return source.rank() < 2 ? text(source.name())
                                 : text(source.name(), "[", row, "] (row ", row, ")");
    });
}

RowSummary summarise_entries(const ArrayView &values, Index first, Index end) {
    const RowSummary summary = visit_type(values.type(), [&]<class T>(T) {
        return summarise<T>(values.address(first), values.row_stride(), end - first);
    });
    if (!(summary.least >= 0 && summary.total < infinity))
        for (Index entry = first; entry < end; ++entry)
            require_probability(values.at(entry), values, entry);
    return summary;
}

double sparse_divisor(const RowSummary &summary, const ArrayView &values, Index row, Index entries,
                      bool normalise) {
    return divisor_of(summary.total, rounding_allowance(values, entries), normalise,
                      [&] { return text("row ", row, " of ", values.name()); });
}

void divide_row(std::span<double> row, double divisor) {
    for (double &probability : row)
        probability = (divisor == 1 ? probability : probability / divisor) + 0.0;
}

} // namespace markov
