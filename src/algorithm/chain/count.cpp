#include "algorithm/chain/count.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

namespace markov {
namespace {

/// Calls visit(from, to) for each transition that starts in the rows from `begin` to `end`, and
/// counts the rows as work.
template <class Visit>
void for_each_transition(const Data &data, Index lag, Index begin, Index end, Progress &progress,
                         const Visit &visit) {
    const std::byte *const first = data.values().address(0);
    const Index stride = data.values().row_stride();
    const double missing = data.missing_code();
    const Index block = Workers::block_rows(1);
    visit_type(data.values().type(), [&]<class T>(T) {
        const auto is_known = [missing](T value) {
            return !std::isnan(value) && static_cast<double>(value) != missing;
        };
        Index sequence = 0;
        for (Index low = begin; low < end; low += block) {
            const Index high = std::min(low + block, end);
            for (; sequence < data.sequences(); ++sequence) {
                const Index stop = std::min(high, data.start(sequence + 1) - lag);
                for (Index row = std::max(low, data.start(sequence)); row < stop; ++row) {
                    const T from = load_element<T>(first + row * stride);
                    const T to = load_element<T>(first + (row + lag) * stride);
                    if (is_known(from) && is_known(to))
                        visit(static_cast<Index>(from), static_cast<Index>(to));
                }
                if (data.start(sequence + 1) > high)
                    break;
            }
            progress.add_work(high - low);
        }
    });
}

} // namespace

std::vector<double> count_dense(const Data &data, Index states, Index lag, ThreadPool &pool,
                                Progress &progress) {
    const Index entries = states * states;
    // Each part has a table of its own, which must cost little beside its rows. Whole numbers add
    // up exactly, so the number of parts does not show.
    const Index parts = std::clamp<Index>(
        data.rows() / std::max(8 * entries, Workers::block_rows(1)), 1, pool.threads());
    const Index part_rows = divide_up(data.rows(), parts);
    std::vector<double> counts(entries);
    std::mutex mutex;
    progress.expect_work(static_cast<double>(data.rows()));
    pool.run(parts, progress, [&](Index part) {
        std::vector<Index> tally(entries);
        for_each_transition(data, lag, part * part_rows, (part + 1) * part_rows, progress,
                            [&](Index from, Index to) { ++tally[from * states + to]; });
        const std::lock_guard lock(mutex);
        for (Index entry = 0; entry < entries; ++entry)
            counts[entry] += static_cast<double>(tally[entry]);
    });
    return counts;
}

SparseCounts count_sparse(const Data &data, Index states, Index lag, Progress &progress) {
    progress.expect_work(static_cast<double>(2 * data.rows() + states));
    // A counting sort by origin. Filling each group from its end leaves its start behind.
    std::vector<Index> groups(states + 1);
    for_each_transition(data, lag, 0, data.rows(), progress,
                        [&](Index from, Index) { ++groups[from]; });
    std::partial_sum(groups.begin(), groups.end(), groups.begin());
    std::vector<std::int32_t> arrivals(groups.back());
    for_each_transition(data, lag, 0, data.rows(), progress, [&](Index from, Index to) {
        arrivals[--groups[from]] = static_cast<std::int32_t>(to);
    });

    SparseCounts result{{{0}, {}}, {}};
    auto &[starts, targets] = result.sparsity;
    std::vector<Index> tally(states);
    for (Index from = 0; from < states; ++from) {
        for (Index arrival = groups[from]; arrival < groups[from + 1]; ++arrival)
            if (tally[arrivals[arrival]]++ == 0)
                targets.push_back(arrivals[arrival]);
        if (groups[from] == groups[from + 1])
            targets.push_back(static_cast<std::int32_t>(from));
        std::sort(targets.begin() + starts.back(), targets.end());
        for (Index entry = starts.back(); entry < std::ssize(targets); ++entry)
            result.counts.push_back(static_cast<double>(std::exchange(tally[targets[entry]], 0)));
        starts.push_back(std::ssize(targets));
        if (constexpr Index batch = 256; (from + 1) % batch == 0)
            progress.add_work(batch);
    }
    return result;
}

} // namespace markov
